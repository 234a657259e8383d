package dev.twinwire.scenarios.script;

/** What a name given with {@code as} stands for. One name may be of several kinds. */
public enum Kind {
  REQUEST("a request"),
  CLAIM("a claim"),
  CALL("a call"),
  EXPOSURE("an exposure"),
  MEMORY("memory");

  final String description;

  Kind(String description) {
    this.description = description;
  }
}
