package dev.twinwire.scenarios.store;

import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.Space;
import java.util.NavigableMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A space that a client has open, and what the client should see in it. */
final class Opening {
  final Client client;
  final MemoryClient source;
  final Space space;
  final Stored stored;

  /** What it has as its last commit. */
  Contents base;

  @Nullable Edit edit;

  /** Whether another client has, or may have, recovered the space. */
  boolean mayBeFenced;

  /** Whether another client has recovered the space, and this one's step began after that. */
  boolean fenced;

  Opening(Client client, MemoryClient source, Space space, Stored stored) {
    this.client = client;
    this.source = source;
    this.space = space;
    this.stored = stored;
    base = stored.contents;
  }

  NavigableMap<String, byte[]> blocks() {
    return edit == null ? base.blocks() : edit.blocks;
  }

  Optional<String> root() {
    return edit == null ? base.root() : edit.root();
  }

  boolean isInDoubt() {
    return edit != null && edit.inDoubt;
  }
}
