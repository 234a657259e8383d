/** A Netty 4.2 transport on Twinwire. */
module dev.twinwire.netty {
  requires static transitive org.jspecify;
  requires transitive dev.twinwire.core;
  requires transitive io.netty.buffer;
  requires transitive io.netty.common;
  requires transitive io.netty.transport;

  exports dev.twinwire.netty;
}
