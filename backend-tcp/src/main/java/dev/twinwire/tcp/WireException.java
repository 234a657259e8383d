package dev.twinwire.tcp;

/** The peer broke the wire protocol. It costs that connection and nothing else. */
final class WireException extends Exception {
  private static final long serialVersionUID = 1;

  private final boolean otherVersion;

  WireException(String message) {
    this(message, false);
  }

  private WireException(String message, boolean otherVersion) {
    super(message, null, false, false);
    this.otherVersion = otherVersion;
  }

  static WireException otherVersion(int version) {
    return new WireException(
        "the peer speaks version %d of the TCP protocol and this side version %d; upgrade the older"
            .formatted(version, Handshake.VERSION),
        true);
  }

  /** Returns whether the peer speaks this protocol, but another version of it. */
  boolean isOtherVersion() {
    return otherVersion;
  }
}
