package dev.twinwire.scenarios.store;

import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Draft;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The client that a script is being generated for, and what it would have if nothing failed. */
final class Program {
  static final List<String> CLIENTS = List.of("b", "c");

  /** Random steps use the tags below this. */
  static final int TAGS = 6;

  /** The sizes that the blocks would have if nothing failed, so that most steps apply. */
  Map<Long, Long> sizes = new TreeMap<>();

  Map<Long, Long> committed = new TreeMap<>();
  String client = CLIENTS.getFirst();

  private final Draft draft;
  private final boolean longTags;

  Program(Draft draft, boolean longTags) {
    this.draft = draft;
    this.longTags = longTags;
  }

  Step.Builder on(Verb verb) {
    return on(verb, client);
  }

  Step.Builder on(Verb verb, String node) {
    return Step.of(verb).with(Field.NODE, node);
  }

  Step.Builder block(Verb verb, long tag) {
    Step.Builder step = on(verb).with(Field.TAG, tag);
    return longTags && tag % 2 == 0 ? step.with(Field.LONG_TAG) : step;
  }

  String other() {
    return CLIENTS.get(1 - CLIENTS.indexOf(client));
  }

  void create() {
    draft.add(on(Verb.CREATE));
    sizes = new TreeMap<>();
    committed = new TreeMap<>();
  }

  void commit() {
    draft.add(on(Verb.COMMIT));
    committed = new TreeMap<>(sizes);
  }
}
