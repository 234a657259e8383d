package dev.twinwire.scenarios.harness;

import java.util.List;

/**
 * What a {@link Peer} runs. A public class with a public constructor that takes nothing, since it
 * may have to be found by name in another process.
 */
public interface Program {
  /**
   * Sets the program going. From then on it runs in the callbacks of its node's worker.
   *
   * @return one line for whoever launched it, such as the address that it listens on
   */
  String start(Node node, List<String> arguments);
}
