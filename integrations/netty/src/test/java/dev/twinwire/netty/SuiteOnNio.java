package dev.twinwire.netty;

/** The control, to tell a fault of the suite from one of ours. Run it with {@code -Dtest}. */
class SuiteOnNio extends NettySuite {
  SuiteOnNio() {
    super(Rig.onNio());
  }
}
