package dev.twinwire.core.device;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.internal.Mirror;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Makes regions and windows that have the same address and keys on all of a worker's devices. So
 * one descriptor works over every path, and nothing above this class knows that there are several.
 */
public final class Keys {
  private final Domain leader;
  private final List<Mirror> mirrors;

  Keys(Nic leader, List<Nic> followers) {
    this.leader = leader.domain();
    mirrors = followers.stream().map(nic -> (Mirror) nic.domain()).toList();
  }

  /** See {@link Domain#register}. */
  public Region register(MemorySegment memory, Set<Access> access) {
    return mirror(leader.register(memory, access), memory, access);
  }

  /** See {@link Domain#registerForPeers}. */
  public Region registerForPeers(MemorySegment memory, Set<Access> access) {
    return mirror(leader.registerForPeers(memory, access), memory, access);
  }

  private Region mirror(Region original, MemorySegment memory, Set<Access> access) {
    if (mirrors.isEmpty()) {
      return original;
    }
    Regions regions = new Regions(original, new ArrayList<>(mirrors.size()));
    try {
      mirrors.forEach(mirror -> regions.copies.add(mirror.adopt(original, memory, access)));
      return regions;
    } catch (RuntimeException e) {
      regions.close();
      throw e;
    }
  }

  /** See {@link Domain#createWindow}. A connection that has yet to find its path can have one. */
  public Window createWindow(Region region, long address, long length, Set<Access> access) {
    if (!(region instanceof Regions(Region original, List<Region> copies))) {
      return leader.createWindow(region, address, length, access);
    }
    Windows windows =
        new Windows(
            leader.createWindow(original, address, length, access),
            new ArrayList<>(mirrors.size()));
    try {
      for (int i = 0; i < mirrors.size(); i++) {
        windows.copies.add(
            mirrors.get(i).adopt(windows.original, copies.get(i), address, length, access));
      }
      return windows;
    } catch (RuntimeException e) {
      windows.close();
      throw e;
    }
  }

  /** Returns what a queue pair of this device binds. */
  public Window toBind(Window window, Nic nic) {
    if (!(window instanceof Windows(Window original, List<Window> copies))) {
      return window;
    }
    return nic.domain().equals(leader)
        ? original
        : copies.get(mirrors.indexOf((Mirror) nic.domain()));
  }

  private record Regions(Region original, List<Region> copies) implements Region {
    @Override
    public long address() {
      return original.address();
    }

    @Override
    public long length() {
      return original.length();
    }

    @Override
    public int localKey() {
      return original.localKey();
    }

    @Override
    public int remoteKey() {
      return original.remoteKey();
    }

    @Override
    public void suspend() {
      original.suspend();
      for (int i = 0; i < copies.size(); i++) {
        copies.get(i).suspend();
      }
    }

    @Override
    public boolean resume() {
      boolean whole = original.resume();
      for (int i = 0; i < copies.size(); i++) {
        whole &= copies.get(i).resume();
      }
      return whole;
    }

    @Override
    public void close() {
      copies.forEach(Region::close);
      original.close();
    }
  }

  private record Windows(Window original, List<Window> copies) implements Window {
    @Override
    public int remoteKey() {
      return original.remoteKey();
    }

    @Override
    public void close() {
      copies.forEach(Window::close);
      original.close();
    }
  }
}
