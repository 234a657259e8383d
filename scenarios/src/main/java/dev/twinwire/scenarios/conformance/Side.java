package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Trait;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One open device, with the events that it has reported. Sizes shrink to fit its limits. */
public final class Side {
  private static final int DEPTH = 16;
  private static final int SCATTER = 3;
  private static final int INLINE_BYTES = 64;
  private static final int COMPLETION_ENTRIES = 128;
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(4);

  private final Rig rig;
  private final String name;
  private final Host host;
  private final Device device;
  private final Domain domain;
  private final List<Completions> queues = new ArrayList<>();
  private final List<Event> events = new ArrayList<>();

  Side(Rig rig, String name, Host host, Device device) {
    this.rig = rig;
    this.name = name;
    this.host = host;
    this.device = device;
    domain = rig.own(device.createDomain());
  }

  public Rig rig() {
    return rig;
  }

  String name() {
    return name;
  }

  Host host() {
    return host;
  }

  public Device device() {
    return device;
  }

  public Domain domain() {
    return domain;
  }

  public Limits limits() {
    return device.limits();
  }

  /** Returns the depth that queues have unless a case chooses. */
  public int depth() {
    return Math.min(DEPTH, limits().maxQueueDepth());
  }

  /** Returns the scatter entries that queues take unless a case chooses. */
  public int scatter() {
    return Math.min(SCATTER, limits().maxScatter());
  }

  /** Returns the size nearest to this one that a few regions and a message can have. */
  int fit(int bytes) {
    long most = Math.min(limits().maxRegionBytes(), limits().maxMessageBytes());
    return (int) Math.min(bytes, Math.min(most, host.pinLimitBytes() / 8));
  }

  void require(Capability capability) {
    Skip.unless(limits().has(capability), "the device lacks " + capability);
  }

  boolean has(Trait trait) {
    return device.traits().contains(trait);
  }

  /** Skips a case whose rule the device says that it breaks. */
  void requireFreeOf(Trait trait) {
    Skip.unless(!has(trait), "the device declares " + trait);
  }

  Acceptor listen() {
    return rig.own(device.listen(0));
  }

  Completions completions() {
    return completions(Math.min(COMPLETION_ENTRIES, limits().maxCompletionEntries()));
  }

  Completions completions(int entries) {
    Completions queue = new Completions(this, rig.own(device.createCompletionQueue(entries)));
    queues.add(queue);
    return queue;
  }

  QueuePairSpec.Builder spec(Completions sends) {
    return QueuePairSpec.builder(sends.queue())
        .sendDepth(depth())
        .receiveDepth(depth())
        .maxScatter(scatter())
        .inlineBytes(INLINE_BYTES)
        .answerTimeout(ANSWER_TIMEOUT);
  }

  End end() {
    return end(spec -> spec);
  }

  public End end(UnaryOperator<QueuePairSpec.Builder> choices) {
    return end(completions(), completions(), choices);
  }

  End end(Completions sends, Completions receives, UnaryOperator<QueuePairSpec.Builder> choices) {
    QueuePairSpec spec = choices.apply(spec(sends).receiveCompletions(receives.queue())).build();
    return new End(this, rig.own(domain.createQueuePair(spec)), sends, receives);
  }

  public MemorySegment map(long bytes) {
    return rig.own(host.map(bytes)).segment().asSlice(0, bytes);
  }

  Buffer register(MemorySegment memory, Access... access) {
    return Buffer.of(memory, rig.own(domain.register(memory, Set.of(access))));
  }

  /** Returns zeroed memory with just these rights. */
  Buffer restricted(int bytes, Access... access) {
    return register(map(bytes), access);
  }

  /** Returns zeroed memory that can be read and written from both ends. */
  Buffer zeros(int bytes) {
    return restricted(bytes, Access.LOCAL_WRITE, Access.REMOTE_READ, Access.REMOTE_WRITE);
  }

  /** Returns the same as {@link #zeros}, filled with a new pattern. */
  Buffer data(int bytes) {
    return zeros(bytes).fill(rig.pattern(bytes));
  }

  void poll() {
    queues.forEach(Completions::poll);
    for (Event event; (event = device.pollEvent(host.nanoTime())) != null; ) {
      events.add(event);
      Check.that(events.size() < 10_000, name + " reports events without end: " + event);
    }
  }

  /** Returns the events that no case has taken. */
  public List<Event> events() {
    return events;
  }

  boolean saw(Class<? extends Event> type) {
    return events.stream().anyMatch(type::isInstance);
  }

  <T extends Event> T next(Class<T> type) {
    return next(type, Rig.DEADLINE, _ -> true);
  }

  <T extends Event> T next(Class<T> type, Duration deadline, Predicate<T> wanted) {
    Supplier<Optional<T>> first =
        () -> events.stream().filter(type::isInstance).map(type::cast).filter(wanted).findFirst();
    try {
      rig.until(type.getSimpleName() + " at " + name, deadline, () -> first.get().isPresent());
    } catch (AssertionError e) {
      throw events.isEmpty() ? e : new AssertionError(e.getMessage() + "; it saw " + events, e);
    }
    T event = first.get().orElseThrow();
    events.remove(event);
    return event;
  }

  ConnectRequest nextRequest() {
    return next(Event.ConnectRequested.class).request();
  }

  void expectNoEvent() {
    rig.settle();
    Check.that(events.isEmpty(), name + " should have seen no event, but saw " + events);
  }
}
