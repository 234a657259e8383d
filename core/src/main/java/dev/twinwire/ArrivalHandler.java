package dev.twinwire;

/** Finds a worker for each new connection. Runs on the listening worker's thread. */
@FunctionalInterface
public interface ArrivalHandler {
  /** Passes the connection on, now or later. Throwing rejects it. */
  void onArrival(Arrival arrival);
}
