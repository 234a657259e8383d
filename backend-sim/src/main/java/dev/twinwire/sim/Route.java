package dev.twinwire.sim;

/**
 * A queue pair's way to its peer.
 *
 * @param requests carries this end's requests
 * @param answers carries this end's answers
 */
record Route(Link link, SimQueuePair peer, Lane requests, Lane answers) {
  static Route between(Link link, SimQueuePair from, SimQueuePair to) {
    return new Route(link, to, new Lane(link, from, to), new Lane(link, from, to));
  }
}
