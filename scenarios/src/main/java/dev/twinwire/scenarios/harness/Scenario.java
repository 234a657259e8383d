package dev.twinwire.scenarios.harness;

import java.util.List;

/**
 * One named check of the library's behaviour.
 *
 * @param summary what must hold, in one line
 * @param needs what it is skipped without
 */
public record Scenario(String name, String summary, List<Need> needs, Body body) {
  /** The steps of a scenario, which fails by throwing. */
  @FunctionalInterface
  public interface Body {
    /** Runs the steps. The cluster is closed and audited afterwards. */
    void run(Cluster cluster) throws Exception;
  }

  /** Copies the list. */
  public Scenario {
    needs = List.copyOf(needs);
  }

  /** Returns a scenario with these needs. */
  public static Scenario of(String name, String summary, Body body, Need... needs) {
    return new Scenario(name, summary, List.of(needs), body);
  }
}
