package dev.twinwire.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Lists a space without opening it. */
@Command(
    name = "ls",
    description =
        "List the size in bytes and the tag of every block. Never waits for another client.",
    footer = {
      "%nThe text escapes control characters in tags, and --json gives tags exactly. JSON "
          + "keys: space and blocks. Each block has tag and bytes."
    })
final class MemoryListCommand implements Callable<Integer> {
  @Mixin private MemoryAccess access = new MemoryAccess();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException {
    return access.run((client, _) -> print(client.list(access.space())));
  }

  private void print(NavigableMap<String, Long> sizes) {
    List<Map<String, ?>> blocks = new ArrayList<>();
    sizes.forEach((tag, size) -> {
      output.text(String.format(Locale.ROOT, "%12d  %s", size, Text.printable(tag)));
      blocks.add(new TreeMap<>(Map.of("tag", tag, "bytes", size)));
    });
    output.json(new TreeMap<>(Map.of("space", access.space(), "blocks", blocks)));
  }
}
