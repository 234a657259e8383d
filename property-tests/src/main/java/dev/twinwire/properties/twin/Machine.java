package dev.twinwire.properties.twin;

import dev.twinwire.properties.run.Content;
import dev.twinwire.properties.twin.Step.Flag;
import dev.twinwire.properties.twin.Step.Flaw;
import dev.twinwire.properties.twin.Step.Piece;
import dev.twinwire.properties.twin.Step.Place;
import dev.twinwire.properties.twin.Step.Setup;
import dev.twinwire.properties.twin.Step.Work;
import dev.twinwire.scenarios.conformance.End;
import dev.twinwire.scenarios.conformance.Rig;
import dev.twinwire.scenarios.conformance.Side;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.ReceiveQueue;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkRequest;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Carries out a program on one kind of device. Two machines that have seen the same so far make the
 * same calls for the next step.
 */
final class Machine {
  static final Duration ANSWER_TIMEOUT = Duration.ofMillis(300);

  /** No queue is filled, since devices round their depth up as they like. */
  private static final int MOST_OUTSTANDING = 8;

  /** What the device of a comparison can do, to which its twin keeps too. */
  record Abilities(Limits limits, Set<Trait> traits, int inlineBytes, boolean softRoce) {}

  final Rig rig;
  final List<Keys> keys;
  final Log log;

  /** Why work was left out; see {@link Choices}. */
  final Set<Allowance> leftOut = EnumSet.noneOf(Allowance.class);

  private final List<Side> sides;
  private final Setup setup;
  private final Abilities abilities;
  private final Requests requests;
  private final Map<Integer, SharedReceiveQueue> shared = new HashMap<>();
  private final Map<Integer, List<Log.Queues>> links = new HashMap<>();

  Machine(Rig rig, Setup setup, Abilities abilities) {
    this.rig = rig;
    this.setup = setup;
    this.abilities = abilities;
    sides = List.of(rig.a(), rig.b());
    Content content = new Content();
    keys = sides.stream().map(side -> new Keys(side, content)).toList();
    log = new Log(sides);
    requests = new Requests(keys, abilities, content);
    if (abilities.limits().has(Capability.SHARED_RECEIVE_QUEUES)
        && !setup.sharing().isEmpty()
        && !sparesFor(Trait.OMITS_LAST_RECEIVE_EVENT)) {
      for (int index : setup.sharing()) {
        Side side = sides.get(index);
        shared.put(
            index, rig.own(side.domain().createSharedReceiveQueue(side.depth(), side.scatter())));
      }
    }
  }

  /** Takes a step, and returns what its calls answered. */
  String take(Step step) {
    log.nextStep();
    try {
      switch (step) {
        case Step.Register it ->
            keys.get(it.side()).register(it.memory(), it.offset(), it.bytes(), it.rights());
        case Step.Deregister it -> deregister(it);
        case Step.Revoke it -> revoke(it);
        case Step.Stop it -> stop(it);
        case Step.Open it -> {
          return open(it);
        }
        case Step.Receive it -> {
          return receive(it);
        }
        case Step.Post it -> {
          return post(it);
        }
      }
      return "done";
    } catch (TransportException refusal) {
      return refusal.reason().name();
    } catch (IllegalStateException closed) {
      return "closed";
    }
  }

  /** Returns one side's end of a link, which is connected at its first use. */
  private Log.Queues end(int side, int link) {
    return links.computeIfAbsent(link, this::connect).get(side);
  }

  private List<Log.Queues> connect(int link) {
    End from = newEnd(0, link);
    End to = newEnd(1, link);
    // The peer of a destroyed end may hold on to its number for good, so take another.
    while (!rig.tryConnect(from, to)) {
      from = newEnd(0, link);
    }
    return List.of(log.watch(0, link, from), log.watch(1, link, to));
  }

  private End newEnd(int side, int link) {
    int retries = link == 0 && setup.patient() ? QueuePairSpec.RETRY_FOR_EVER : 0;
    return sides
        .get(side)
        .end(spec ->
            spec.sharedReceiveQueue(shared.get(side))
                .rnrRetries(retries)
                .answerTimeout(ANSWER_TIMEOUT));
  }

  private boolean hasFailed(int link) {
    return links.getOrDefault(link, List.of()).stream().anyMatch(Log.Queues::hasFailed);
  }

  private void replaceIfFailed(int link) {
    if (hasFailed(link)) {
      List.of(end(0, link), end(1, link)).forEach(this::destroy);
      links.remove(link);
    }
  }

  private void destroy(Log.Queues end) {
    end.queuePair().close();
    log.forget(end);
  }

  private void stop(Step.Stop step) {
    Log.Queues end = end(step.side(), step.link());
    end.markFailed();
    switch (step.how()) {
      case FAIL -> end.queuePair().fail();
      case DISCONNECT -> end.disconnect();
      case DESTROY -> destroy(end);
    }
  }

  /** Returns whether this is a device to spare a step that leaves it a choice, and notes why. */
  private boolean spares(Allowance why) {
    if (!abilities.softRoce()) {
      leftOut.add(why);
    }
    return !abilities.softRoce();
  }

  /** Returns whether the device says that it has this habit, and notes that if so. */
  private boolean sparesFor(Trait trait) {
    if (abilities.traits().contains(trait)) {
      leftOut.add(Allowance.DECLARED_TRAIT);
    }
    return abilities.traits().contains(trait);
  }

  private void deregister(Step.Deregister step) {
    if (log.outstanding(step.side()).findAny().isEmpty() || !spares(Allowance.LATE_CHECK)) {
      keys.get(step.side()).deregister(step.pick());
    }
  }

  private String open(Step.Open step) {
    if (!abilities.limits().has(Capability.MEMORY_WINDOWS)) {
      return "skipped";
    }
    Keys own = keys.get(step.side());
    own.open(step.piece(), step.rights());
    Place newest = new Place(own.windows.size() - 1, 0, Flaw.NONE);
    Work bind = new Work(Opcode.BIND, List.of(), newest, List.of());
    return step.unbound()
        ? "done"
        : post(new Step.Post(step.side(), step.link(), List.of(bind), false));
  }

  /** The SPI forbids it while the window's bind is outstanding. */
  private void revoke(Step.Revoke step) {
    if (log.outstanding(step.side()).noneMatch(work -> work.opcode() == Opcode.BIND)) {
      keys.get(step.side()).revoke(step.pick());
    }
  }

  private String receive(Step.Receive step) {
    Log.Queues end = end(step.side(), step.link());
    boolean flawed = step.pieces().stream().anyMatch(it -> it.place().flaw() != Flaw.NONE);
    if ((flawed && spares(Allowance.LATE_CHECK))
        || (hasFailed(step.link()) && sparesFor(Trait.REFUSES_POSTS_IN_ERROR))
        || (hasFailed(step.link()) && !end.hasFailed() && spares(Allowance.SOFT_ROCE_DEFECT))) {
      return "skipped";
    }
    return receive(end, step.pieces());
  }

  private String receive(Log.Queues end, List<Piece> pieces) {
    SharedReceiveQueue sharedQueue = shared.get(end.side());
    if (log.receivesOutstanding(end.side()) >= MOST_OUTSTANDING) {
      return "skipped";
    }
    Log.Posted receive = requests.receive(end.side(), pieces);
    ReceiveQueue queue = Objects.requireNonNullElse(sharedQueue, end.queuePair());
    int accepted = queue.postReceives(new WorkRequest[] {receive.request()}, 1);
    if (accepted == 1) {
      log.receivePosted(sharedQueue == null ? end : null, receive);
    }
    return accepted + " accepted";
  }

  private String post(Step.Post step) {
    if (!step.evenIfFailed()) {
      replaceIfFailed(step.link());
    }
    Log.Queues end = end(step.side(), step.link());
    List<Work> works =
        step.batch().stream().filter(work -> requests.canPost(step.side(), work)).toList();
    List<Log.Posted> batch = requests.batch(end, works);
    List<Log.Posted> queue = Stream.concat(end.outstanding.stream(), batch.stream()).toList();
    if (batch.isEmpty()
        || queue.size() > MOST_OUTSTANDING
        || (hasFailed(step.link()) && sparesFor(Trait.REFUSES_POSTS_IN_ERROR))
        || Choices.in(queue, keys, hasFailed(step.link())).filter(this::spares).isPresent()) {
      return "skipped";
    }
    // Earlier work that waits for a receive would race this batch for a new one.
    if (!hasFailed(step.link()) && log.outstanding(step.side()).findAny().isEmpty()) {
      for (int i = 0; i < works.size(); i++) {
        expect(end(1 - step.side(), step.link()), works.get(i), batch.get(i));
      }
    }
    WorkRequest[] array = batch.stream().map(Log.Posted::request).toArray(WorkRequest[]::new);
    List<Log.Posted> accepted = batch.subList(0, end.queuePair().post(array, array.length));
    end.outstanding.addAll(accepted);
    accepted.stream()
        .filter(posted -> posted.opcode() == Opcode.BIND)
        .forEach(bind -> keys.get(step.side()).useUp(bind.request().window()));
    return accepted.size() + " accepted";
  }

  /** Has the peer post a receive that just fits the work, if it needs one. */
  private void expect(Log.Queues peer, Work work, Log.Posted posted) {
    if (posted.needsReceive() && !work.flags().contains(Flag.UNEXPECTED)) {
      Place place = new Place(0, work.target().offset(), Flaw.NONE);
      receive(peer, List.of(new Piece(place, (int) posted.request().totalLength())));
    }
  }
}
