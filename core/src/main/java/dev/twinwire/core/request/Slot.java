package dev.twinwire.core.request;

/** A reusable object that holds an id from its {@link RequestMap} while it is live. */
public class Slot {
  int index;
  long generation;
  long id;

  /** Returns its place in the map, which never changes. */
  public final int index() {
    return index;
  }

  /** Returns the id, or 0 while the slot is free. */
  public final long id() {
    return id;
  }
}
