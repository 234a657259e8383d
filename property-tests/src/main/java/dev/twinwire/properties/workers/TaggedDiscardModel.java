package dev.twinwire.properties.workers;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Inbox;
import dev.twinwire.Message;
import dev.twinwire.Result;
import dev.twinwire.Statistics;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.properties.run.Content;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.workers.Pair.Outcome;
import dev.twinwire.properties.workers.Pair.Side;
import dev.twinwire.properties.workers.TaggedDiscardProperties.AwaitClaim;
import dev.twinwire.properties.workers.TaggedDiscardProperties.Fate;
import dev.twinwire.properties.workers.TaggedDiscardProperties.Filter;
import dev.twinwire.properties.workers.TaggedDiscardProperties.Peek;
import dev.twinwire.properties.workers.TaggedDiscardProperties.Post;
import dev.twinwire.properties.workers.TaggedDiscardProperties.Progress;
import dev.twinwire.properties.workers.TaggedDiscardProperties.Send;
import dev.twinwire.properties.workers.TaggedDiscardProperties.Settle;
import dev.twinwire.properties.workers.TaggedDiscardProperties.Step;
import dev.twinwire.properties.workers.TaggedDiscardProperties.TryClaim;
import dev.twinwire.properties.workers.TaggedDiscardProperties.UseClaim;
import dev.twinwire.scenarios.conformance.Check;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A matcher of two lists. It matches a message when it is sent: with one sender, who gets which
 * message does not depend on when they arrive, so the device's timing cannot change the answer.
 */
final class TaggedDiscardModel {
  private static final int ROOM = 3 * TaggedDiscardProperties.EAGER_BYTES;
  private static final int LITTLE_ROOM = 100;
  private static final Filter ALL = new Filter(0, Inbox.ANY_TAG, true);

  private record Sent(int serial, long tag, MemorySegment bytes, Outcome outcome) {}

  private record Claimed(Sent message, Claim claim) {}

  /** A receive or discard; without a fate, a claim. */
  private final class Taker implements Completion {
    final Filter filter;
    final @Nullable Fate fate;
    final MemorySegment memory;
    @Nullable Sent message;
    long id;
    boolean ended;

    Taker(Filter filter, @Nullable Fate fate) {
      this.filter = filter;
      this.fate = fate;
      memory = arena.allocate(fate == Fate.RECEIVE ? ROOM : LITTLE_ROOM);
      takers.add(this);
    }

    @Override
    public void onComplete(Result result) {
      String what = fate == null ? "a claim" : "a " + fate;
      Check.that(!ended, what + " ended twice");
      ended = true;
      if (message == null) {
        Check.equal("the end of " + what + " with no message", Status.CANCELLED, result.status());
        return;
      }
      what += " of message " + message.serial();
      long length = message.bytes().byteSize();
      boolean cut = fate == Fate.TRUNCATE && length > LITTLE_ROOM;
      Check.equal("the end of " + what, cut ? Status.TRUNCATED : Status.DONE, result.status());
      if (fate == null) {
        hold(message, result.claim());
        return;
      }
      Check.equal("the tag of " + what, message.tag(), result.tag());
      Check.equal("the length of " + what, length, result.length());
      MemorySegment expected = MemorySegment.ofArray(new byte[(int) memory.byteSize()]);
      if (fate != Fate.DISCARD) {
        expected.copyFrom(message.bytes().asSlice(0, Math.min(length, memory.byteSize())));
      }
      Content.expect("the memory of " + what, expected, memory);
    }
  }

  private final Pair pair;
  private final Run run;
  private final Side receiver;
  private final Content content = new Content();
  private final Arena arena = Arena.ofAuto();
  private final List<Sent> sent = new ArrayList<>();
  private final List<Taker> takers = new ArrayList<>();
  private final List<Sent> unexpected = new ArrayList<>();
  private final List<Taker> posted = new ArrayList<>();
  private final List<Claimed> claimed = new ArrayList<>();

  TaggedDiscardModel(Pair pair, Run run) {
    this.pair = pair;
    this.run = run;
    receiver = pair.side(1);
  }

  void run(List<Step> steps) {
    for (Step step : steps) {
      switch (step) {
        case Send send -> send(send);
        case Post(Filter filter, Fate fate) -> post(new Taker(filter, fate));
        case AwaitClaim(Filter filter) -> post(new Taker(filter, null));
        case Peek(Filter filter) -> peek(filter);
        case TryClaim(Filter filter) -> tryClaim(filter);
        case UseClaim(int pick, Fate fate) -> useClaim(pick, fate);
        case Progress(int side, int turns) -> pair.progress(side, turns);
        case Settle _ -> settle();
      }
    }
    run.reach("discards in mid-arrival", receiver.inspection().hits(Probe.DISCARD_IN_MID_ARRIVAL));
    run.reach("receives in mid-arrival", receiver.inspection().hits(Probe.RECEIVE_IN_MID_ARRIVAL));
    finish();
  }

  private void send(Send step) {
    Sent message = new Sent(sent.size(), step.tag(), content.next(step.bytes()), new Outcome());
    sent.add(message);
    Optional<Taker> taker =
        posted.stream().filter(each -> each.filter.matches(step.tag())).findFirst();
    if (taker.isPresent()) {
      posted.remove(taker.get());
      match(taker.get(), message);
    } else {
      unexpected.add(message);
    }
    pair.side(0).endpoint().send(step.tag(), message.bytes(), message.outcome());
    pair.progress(1, step.begin() ? 3 : 0);
  }

  private void post(Taker taker) {
    Filter filter = taker.filter;
    oldest(filter)
        .ifPresentOrElse(
            message -> {
              unexpected.remove(message);
              match(taker, message);
            },
            () -> posted.add(taker));
    Inbox inbox = inbox(filter);
    MemorySegment memory = taker.memory;
    taker.id =
        switch (taker.fate) {
          case null -> inbox.claim(filter.tag(), filter.mask(), taker);
          case DISCARD -> inbox.discard(filter.tag(), filter.mask(), taker);
          case RECEIVE, TRUNCATE ->
              inbox.receive(filter.tag(), filter.mask(), memory, 0, memory.byteSize(), taker);
        };
  }

  private void match(Taker taker, Sent message) {
    taker.message = message;
    if (taker.fate == Fate.DISCARD) {
      long bytes = message.bytes().byteSize();
      String size =
          bytes <= TaggedDiscardProperties.PACKET_BYTES
              ? "eager"
              : bytes <= TaggedDiscardProperties.EAGER_BYTES ? "multi-packet" : "rendezvous";
      run.reach(size + " discards " + (hasBegun(message) ? "after" : "before") + " arrival began");
    }
  }

  private void peek(Filter filter) {
    expect(visible(filter), inbox(filter).peek(filter.tag(), filter.mask()));
  }

  private void tryClaim(Filter filter) {
    Optional<Sent> message = visible(filter);
    Claim claim = inbox(filter).tryClaim(filter.tag(), filter.mask());
    expect(message, claim);
    if (message.isPresent()) {
      unexpected.remove(message.get());
      hold(message.get(), Objects.requireNonNull(claim));
    }
  }

  private void hold(Sent message, Claim claim) {
    expect(Optional.of(message), claim);
    claimed.add(new Claimed(message, claim));
    run.reach("claims");
  }

  private void useClaim(int pick, Fate fate) {
    if (!claimed.isEmpty()) {
      Claimed held = claimed.remove(pick % claimed.size());
      Taker taker = new Taker(ALL, fate);
      match(taker, held.message());
      taker.id =
          fate == Fate.DISCARD
              ? held.claim().discard(taker)
              : held.claim().receive(taker.memory, 0, taker.memory.byteSize(), taker);
    }
  }

  private void settle() {
    pair.until("every message to begin", () -> statistics().messagesReceived() == sent.size());
    pair.until(
        "what has matched to end",
        () -> takers.stream().allMatch(taker -> taker.ended || taker.message == null));
    Check.equal(
        "messages that wait",
        (long) unexpected.size() + claimed.size(),
        statistics().unexpectedMessages());
  }

  /** Receives what is left, so that damage done to a waiting message shows. */
  private void finish() {
    settle();
    posted.forEach(taker -> receiver.worker().cancel(taker.id));
    while (!claimed.isEmpty()) {
      useClaim(0, Fate.RECEIVE);
    }
    while (!unexpected.isEmpty()) {
      post(new Taker(ALL, Fate.RECEIVE));
    }
    pair.until("every request to end", () -> takers.stream().allMatch(taker -> taker.ended));
    sent.forEach(message -> pair.done("send " + message.serial(), message.outcome()));
    peek(ALL);
    Check.equal("bytes held for no message", 0, statistics().unexpectedBytes());
  }

  private Optional<Sent> oldest(Filter filter) {
    return unexpected.stream().filter(message -> filter.matches(message.tag())).findFirst();
  }

  private Optional<Sent> visible(Filter filter) {
    return oldest(filter).filter(this::hasBegun);
  }

  private boolean hasBegun(Sent message) {
    return message.serial() < statistics().messagesReceived();
  }

  private static void expect(Optional<Sent> expected, @Nullable Message found) {
    Check.equal(
        "the tag and length of the message found",
        expected.map(message -> List.of(message.tag(), message.bytes().byteSize())),
        Optional.ofNullable(found).map(message -> List.of(message.tag(), message.length())));
  }

  private Inbox inbox(Filter filter) {
    return filter.anySource() ? receiver.worker() : receiver.endpoint();
  }

  private Statistics statistics() {
    return receiver.worker().statistics();
  }
}
