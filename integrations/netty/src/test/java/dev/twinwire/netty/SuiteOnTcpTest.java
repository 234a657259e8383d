package dev.twinwire.netty;

class SuiteOnTcpTest extends NettySuite {
  SuiteOnTcpTest() {
    super(Rig.on("tcp"));
  }
}
