package dev.twinwire.core.util;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A first-in, first-out list through links that its members own, so any member leaves in O(1). */
public class Chain<T> {
  /**
   * Its {@code previous} is the last link, or null while it is alone. Most chains have one member
   * at a time, and each reference that is stored costs a memory fence under G1.
   */
  private @Nullable Link<T> head;

  private int size;

  /** Appends a link that is in no chain. */
  public final void add(Link<T> link) {
    if (link.chain != null) {
      throw new IllegalStateException("already in a chain: " + link.owner);
    }
    link.chain = this;
    if (head == null) {
      head = link;
    } else {
      Link<T> last = head.previous == null ? head : head.previous;
      link.previous = last;
      last.next = link;
      head.previous = link;
    }
    size++;
  }

  public final @Nullable T first() {
    return head == null ? null : head.owner;
  }

  public final @Nullable Link<T> firstLink() {
    return head;
  }

  /** Removes and returns the first member. */
  public final @Nullable T poll() {
    Link<T> link = head;
    if (link == null) {
      return null;
    }
    link.unlink();
    return link.owner;
  }

  public final boolean isEmpty() {
    return head == null;
  }

  public final int size() {
    return size;
  }

  /** Returns a copy, for a walk that changes the chain. */
  public final List<T> toList() {
    List<T> members = new ArrayList<>(size);
    for (Link<T> link = head; link != null; link = link.next) {
      members.add(link.owner);
    }
    return members;
  }

  /** Called when the last member has left. */
  protected void emptied() {}

  /** A member's place in at most one chain. */
  public static final class Link<T> {
    private final T owner;
    private @Nullable Chain<T> chain;
    private @Nullable Link<T> previous;
    private @Nullable Link<T> next;

    public Link(T owner) {
      this.owner = owner;
    }

    public T owner() {
      return owner;
    }

    public @Nullable Link<T> next() {
      return next;
    }

    public boolean isLinked() {
      return chain != null;
    }

    /** Leaves its chain, if it is in one. */
    public void unlink() {
      Chain<T> from = chain;
      if (from == null) {
        return;
      }
      chain = null;
      if (--from.size > 0) {
        leaveNeighbours(from);
      } else {
        from.head = null;
        from.emptied();
      }
    }

    private void leaveNeighbours(Chain<T> from) {
      if (equals(from.head)) {
        from.head = next;
      } else {
        Objects.requireNonNull(previous).next = next;
      }
      Link<T> follower = Objects.requireNonNull(next != null ? next : from.head);
      follower.previous = follower.equals(previous) ? null : previous;
      previous = null;
      next = null;
    }
  }
}
