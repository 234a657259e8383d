package dev.twinwire.cli;

import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Frees blocks in one commit. */
@Command(name = "rm", description = "Free blocks: all of them, or none if a tag is unknown.")
final class MemoryRemoveCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "TAG",
      converter = MemoryCommand.Name.class,
      description = "The blocks' tags.")
  private Set<String> tags = new LinkedHashSet<>();

  @Mixin private MemoryAccess access = new MemoryAccess();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException {
    return access.run(this::remove);
  }

  private void remove(MemoryClient client, Interruption interruption) {
    try (Space space = access.recover(client, interruption);
        Transaction transaction = space.begin()) {
      tags.forEach(transaction::free);
      MemoryAccess.commit(space, transaction);
    }
    tags.forEach(tag -> output.text("removed '" + Text.printable(tag) + "'"));
    output.json(new TreeMap<>(Map.of("space", access.space(), "removed", List.copyOf(tags))));
  }
}
