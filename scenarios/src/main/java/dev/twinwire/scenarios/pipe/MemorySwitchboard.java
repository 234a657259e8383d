package dev.twinwire.scenarios.pipe;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.internal.Watcher;
import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.LoosePipe;
import dev.twinwire.tcp.pipe.Pipe;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One device's sockets, with a selector that is level-triggered and reports in any order. */
final class MemorySwitchboard implements Switchboard {
  private final Station station;
  private final Host host;
  private final List<Descriptor> descriptors = new ArrayList<>();
  private final List<Mapping> mappings = new ArrayList<>();
  private final Sleep sleep;
  private long allocatedBytes;
  private @Nullable Runnable wakeLeader;

  /** Only a device that has lain down since its last selection is watched by its leader. */
  private boolean lying;

  MemorySwitchboard(Station station, Host host) {
    this.station = station;
    this.host = host;
    this.sleep = new Sleep(station.network(), host, this::hasSelected);
  }

  @Override
  public String name() {
    return Station.DEVICE_NAME;
  }

  @Override
  public InetAddress address() {
    return station.address();
  }

  @Override
  public Pipe dial(InetSocketAddress remote) throws IOException {
    if (station.isOutOfDescriptors()) {
      throw new IOException("Too many open files");
    }
    return MemoryPipe.dial(this, remote);
  }

  @Override
  public Listener listen(InetSocketAddress local, int backlog) throws IOException {
    return station.bind(local.getPort(), free -> new MemoryListener(this, free, backlog));
  }

  @Override
  public Pipe adopt(LoosePipe loose) {
    MemoryPipe pipe = (MemoryPipe) loose;
    pipe.join(this);
    return pipe;
  }

  @Override
  public void select(long timeoutNanos, Consumer<Object> onReady) throws IOException {
    if (station.selectionsFail) {
      throw new IOException("Bad file descriptor");
    }
    lying = false;
    sleep.select(timeoutNanos);
    station.attended();
    int count = descriptors.size();
    int first = count < 2 ? 0 : station.network().random().nextInt(count);
    for (int i = 0; i < count; i++) {
      Descriptor each = descriptors.get((first + i) % count);
      if (each.isSelected()) {
        onReady.accept(Objects.requireNonNull(each.owner()));
      }
    }
  }

  @Override
  public boolean follow(@Nullable Watcher watcher, Runnable wake) {
    wakeLeader = wake;
    return true;
  }

  @Override
  public long lieDown(long timeoutNanos, Consumer<Object> onReady) throws IOException {
    select(0, onReady);
    lying = true;
    sleep.markTime(timeoutNanos);
    return timeoutNanos;
  }

  private boolean hasSelected() {
    for (int i = 0; i < descriptors.size(); i++) {
      if (descriptors.get(i).isSelected()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void onSpinWait() {
    if (wakeLeader == null) {
      sleep.nap();
    } else {
      sleep.spin();
    }
  }

  @Override
  public void wakeUp() {
    sleep.wakeUp();
  }

  @Override
  public List<Object> owners() {
    return descriptors.stream().map(Descriptor::owner).filter(Objects::nonNull).toList();
  }

  @Override
  public MemorySegment allocate(int bytes) {
    allocatedBytes += bytes;
    mappings.add(host.map(bytes));
    return mappings.getLast().segment().asSlice(0, bytes);
  }

  @Override
  public void close() {
    if (!descriptors.isEmpty()) {
      throw new AssertionError("a closed device leaves " + descriptors.size() + " sockets open");
    }
    mappings.forEach(Mapping::close);
    station.closed(this);
  }

  Station station() {
    return station;
  }

  Sleep sleep() {
    return sleep;
  }

  long allocatedBytes() {
    return allocatedBytes;
  }

  int sockets() {
    return descriptors.size();
  }

  void opened(Descriptor descriptor) {
    descriptors.add(descriptor);
  }

  void closed(Descriptor descriptor) {
    descriptors.remove(descriptor);
    progressed();
  }

  void die(boolean silently) {
    List.copyOf(descriptors).forEach(descriptor -> descriptor.die(silently));
  }

  void breakOldest() {
    for (Descriptor each : descriptors) {
      if (each instanceof MemoryPipe pipe && pipe.isConnected()) {
        pipe.breakSoon();
        return;
      }
    }
  }

  void signal() {
    sleep.signal();
    if (lying && wakeLeader != null) {
      wakeLeader.run();
    }
  }

  void progressed() {
    sleep.progressed();
  }
}
