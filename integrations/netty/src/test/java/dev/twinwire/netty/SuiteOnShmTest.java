package dev.twinwire.netty;

class SuiteOnShmTest extends NettySuite {
  SuiteOnShmTest() {
    super(Rig.on("shm"));
  }
}
