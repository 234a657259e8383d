package dev.twinwire.tcp.pipe;

/** An accepted pipe between two switchboards. It may pass between threads, and is used once. */
public interface LoosePipe {
  /** Writes a few bytes if it can, and closes. */
  void dismiss(byte[] lastWords);
}
