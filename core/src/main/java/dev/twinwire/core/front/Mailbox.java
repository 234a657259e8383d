package dev.twinwire.core.front;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free queue from many threads to one, which also knows whether that one sleeps.
 *
 * <p>Contents, sleep and closure are one atomic word. So exactly the offer that ends a sleep is
 * told to wake the consumer, and every offer is either refused or taken.
 */
final class Mailbox<T> {
  /** What became of an offer. */
  enum Offer {
    QUEUED,
    /** Queued, and the caller must wake the consumer. */
    QUEUED_FOR_SLEEPER,
    REFUSED
  }

  private static final class Node<T> {
    final @Nullable T item;
    @Nullable Node<T> next;

    Node(@Nullable T item) {
      this.item = item;
    }
  }

  private final Node<T> empty = new Node<>(null);
  private final Node<T> asleep = new Node<>(null);
  private final Node<T> closed = new Node<>(null);

  /** One of the three markers, or the newest item, which links to the older ones. */
  private final AtomicReference<Node<T>> top = new AtomicReference<>(empty);

  /** The collected items, each linked to the next newer. */
  private @Nullable Node<T> oldest;

  /** Adds an item. Any thread. */
  Offer offer(T item) {
    Node<T> node = new Node<>(item);
    while (true) {
      Node<T> seen = top.get();
      if (seen == closed) {
        return Offer.REFUSED;
      }
      node.next = seen.item == null ? null : seen;
      if (top.compareAndSet(seen, node)) {
        return seen == asleep ? Offer.QUEUED_FOR_SLEEPER : Offer.QUEUED;
      }
    }
  }

  /**
   * Makes the items that have been offered ready to be taken. The consumer's methods allocate
   * nothing, so that a full heap loses no item.
   */
  void collect() {
    // Only the consumer replaces items by a marker, so the swap cannot overwrite one.
    if (top.get().item != null) {
      append(top.getAndSet(empty));
    }
  }

  boolean hasOffers() {
    return top.get().item != null;
  }

  /** Removes the oldest item that has been collected. */
  @Nullable T take() {
    Node<T> node = oldest;
    if (node == null) {
      return null;
    }
    oldest = node.next;
    return node.item;
  }

  /** Announces a sleep. Returns false, and the consumer must not sleep, if anything is queued. */
  boolean trySleep() {
    return oldest == null && top.compareAndSet(empty, asleep);
  }

  /** Announces that the sleep is over, whatever ended it. */
  void awake() {
    top.compareAndSet(asleep, empty);
  }

  /** Refuses all later offers, and collects the earlier ones. */
  void close() {
    append(top.getAndSet(closed));
  }

  private void append(Node<T> newest) {
    Node<T> reversed = null;
    for (Node<T> node = newest; node != null && node.item != null; ) {
      Node<T> older = node.next;
      node.next = reversed;
      reversed = node;
      node = older;
    }
    Node<T> last = oldest;
    if (last == null) {
      oldest = reversed;
      return;
    }
    while (last.next != null) {
      last = last.next;
    }
    last.next = reversed;
  }
}
