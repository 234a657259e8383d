package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.core.match.PostedQueue;
import dev.twinwire.core.match.UnexpectedQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Both queues against a list that is searched from its start. */
class MatcherProperties {
  private static final long[] MASKS = {-1, -1, -1, 0, 1, 6, Long.MIN_VALUE, Long.MAX_VALUE};

  enum Kind {
    ADD,
    ADD_AGAIN,
    MATCH,
    REMOVE
  }

  @Provide
  Arbitrary<List<Step<Kind>>> steps() {
    return Step.lists(Kind.class);
  }

  @Property(seed = "2", tries = 400)
  void aMessageTakesTheOldestReceiveThatMatches(
      @ForAll("steps") List<Step<Kind>> steps, @ForAll long salt, @ForAll boolean manyTags) {
    PostedQueue<Item> queue = new PostedQueue<>(salt);
    List<Item> model = new ArrayList<>();
    for (Step<Kind> step : steps) {
      switch (step.kind()) {
        case ADD, ADD_AGAIN -> {
          Item receive = receive(step, manyTags);
          queue.add(receive.posted, receive.source, receive.tag, receive.mask);
          model.add(receive);
        }
        case MATCH -> {
          Item message = message(step, manyTags);
          Item expected =
              model.stream().filter(receive -> receive.takes(message)).findFirst().orElse(null);
          assertThat(queue.take(message.source, message.tag)).isSameAs(expected);
          model.remove(expected);
        }
        case REMOVE -> {
          if (!model.isEmpty()) {
            model.remove(step.a() % model.size()).posted.remove();
          }
        }
      }
    }
  }

  @Property(seed = "3", tries = 400)
  void aReceiveFindsTheOldestMessageThatMatches(
      @ForAll("steps") List<Step<Kind>> steps, @ForAll long salt, @ForAll boolean manyTags) {
    UnexpectedQueue<Item> queue = new UnexpectedQueue<>(salt);
    List<Item> model = new ArrayList<>();
    for (Step<Kind> step : steps) {
      switch (step.kind()) {
        case ADD, ADD_AGAIN -> {
          Item message = message(step, manyTags);
          queue.add(message.unexpected, message.source, message.tag);
          model.add(message);
        }
        case MATCH -> {
          Item receive = receive(step, manyTags);
          assertThat(queue.find(receive.source, receive.tag, receive.mask))
              .isSameAs(model.stream().filter(receive::takes).findFirst().orElse(null));
        }
        case REMOVE -> {
          if (!model.isEmpty()) {
            model.remove(step.a() % model.size()).unexpected.remove();
          }
        }
      }
    }
  }

  /** Searches this long, under more masks than are indexed at a time, make the indexes change. */
  @Property(seed = "4", tries = 20)
  void maskedReceivesFindTheOldestAmongManyMessages(@ForAll long seed) {
    Random random = new Random(seed);
    UnexpectedQueue<Item> queue = new UnexpectedQueue<>(seed);
    List<Item> model = new ArrayList<>();
    for (int step = 0; step < 4000; step++) {
      if (step % 2000 == 0) {
        model.forEach(message -> message.unexpected.remove());
        model.clear();
      }
      while (model.size() < 60) {
        Item message = new Item(1 + random.nextInt(2), random.nextInt(256), -1);
        queue.add(message.unexpected, message.source, message.tag);
        model.add(message);
      }
      Item receive = new Item(random.nextInt(3), random.nextInt(256), 0xFF - random.nextInt(7));
      Item expected = model.stream().filter(receive::takes).findFirst().orElse(null);
      assertThat(queue.find(receive.source, receive.tag, receive.mask)).isSameAs(expected);
      if (model.remove(expected)) {
        expected.unexpected.remove();
      }
    }
  }

  private static Item receive(Step<Kind> step, boolean manyTags) {
    return new Item(step.a() % 4, tag(step, manyTags), MASKS[step.c() % MASKS.length]);
  }

  private static Item message(Step<Kind> step, boolean manyTags) {
    return new Item(1 + step.a() % 3, tag(step, manyTags), -1);
  }

  /** Uses the lowest bits and the highest. */
  private static long tag(Step<Kind> step, boolean manyTags) {
    return Long.rotateRight(step.b() % (manyTags ? 64 : 6), 1);
  }

  private static final class Item {
    final PostedQueue.Entry<Item> posted = new PostedQueue.Entry<>(this);
    final UnexpectedQueue.Entry<Item> unexpected = new UnexpectedQueue.Entry<>(this);
    final long source;
    final long tag;
    final long mask;

    Item(long source, long tag, long mask) {
      this.source = source;
      this.tag = tag;
      this.mask = mask;
    }

    boolean takes(Item message) {
      return (source == PostedQueue.ANY_SOURCE || source == message.source)
          && (tag & mask) == (message.tag & mask);
    }
  }
}
