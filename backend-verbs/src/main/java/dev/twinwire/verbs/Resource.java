package dev.twinwire.verbs;

import dev.twinwire.spi.TransportException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The owner of a native object, which it keeps from being used after close or closed while in use.
 */
abstract class Resource {
  private static final int NAMED_USERS = 4;

  private final String kind;
  private final List<Resource> used = new ArrayList<>(1);
  private final Set<Resource> users = new LinkedHashSet<>();
  private boolean open = true;

  Resource(String kind) {
    this.kind = kind;
  }

  /** Frees the native object. If this throws, the resource stays open. */
  abstract void destroy();

  /** Returns the device that it was made from. */
  abstract VerbsDevice device();

  /** Keeps another resource from closing before this one. */
  final void use(Resource other) {
    used.add(other);
    other.users.add(this);
  }

  final boolean isOpen() {
    return open;
  }

  final void requireOpen() {
    if (!open) {
      throw new IllegalStateException("the " + this + " is closed");
    }
  }

  /** Returns an argument as this backend's type, if it is open and from the same device. */
  final <T extends Resource> T sibling(Object argument, Class<T> type) {
    if (!type.isInstance(Objects.requireNonNull(argument))
        || type.cast(argument).device() != device()) {
      throw Result.invalid("the " + argument + " belongs to another device context");
    }
    T sibling = type.cast(argument);
    sibling.requireOpen();
    return sibling;
  }

  /** Destroys the object, unless that has been done. */
  public final void close() {
    if (!open) {
      return;
    }
    if (!users.isEmpty()) {
      String names =
          users.stream()
              .limit(NAMED_USERS)
              .map(Resource::toString)
              .collect(Collectors.joining(", "));
      String more =
          users.size() > NAMED_USERS ? " and " + (users.size() - NAMED_USERS) + " more" : "";
      throw new TransportException(
          TransportException.Reason.BUSY,
          "the " + this + " is in use; first close: " + names + more);
    }
    destroy();
    open = false;
    used.forEach(other -> other.users.remove(this));
  }

  @Override
  public String toString() {
    return kind;
  }
}
