package dev.twinwire.core.request;

/** What has a seat in a {@link RequestMap}, and a new id for each of its uses. */
public class Slot {
  int index;
  long lastId;
  long id;

  /** Returns its seat. */
  public final int index() {
    return index;
  }

  /** Returns the id, or 0 between uses. */
  public final long id() {
    return id;
  }
}
