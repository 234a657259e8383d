package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkStatus;
import java.util.Set;
import java.util.function.Supplier;

/** Memory windows, which B opens and A uses. */
final class WindowCases {
  private WindowCases() {}

  @Rule("A bound window gives the peer rights that its region lacks.")
  static void windowGrantsAccess(End a, End b) {
    Buffer memory = bindable(b.side(), 64);
    Buffer part = memory.slice(16, 32);
    Buffer target = part.through(bound(b, part, Access.REMOTE_READ, Access.REMOTE_WRITE));
    Buffer source = a.data(32);
    Buffer echo = a.zeros(32);
    a.complete(source.writeTo(1, target));
    a.complete(echo.readFrom(2, target));
    part.expectCopyOf(source);
    echo.expectCopyOf(source);
    memory.slice(0, 16).expectZeros();
    memory.slice(48, 16).expectZeros();
  }

  @Rule("A window is open by the time a send posted after its bind arrives.")
  static void windowOpenBeforeSend(End a, End b) {
    Buffer memory = bindable(b.side(), 8);
    Window window = window(b.side(), memory, Access.REMOTE_WRITE);
    Buffer target = memory.through(window);
    Buffer source = a.data(8);
    a.postReceives(Requests.emptyReceive(1));
    b.post(Requests.blank().bind(2, window).unsignaled(), Requests.emptySend(3));
    a.received(1, 0);
    a.complete(source.writeTo(4, target));
    b.sent(3);
    memory.expectCopyOf(source);
  }

  @Rule("A window's key is refused before the bind.")
  static void windowClosedUntilBound(End a, End b) {
    Buffer memory = bindable(b.side(), 8);
    expectNoWrite(a, b, memory.through(window(b.side(), memory, Access.REMOTE_WRITE)));
  }

  @Rule("A window's key reaches no further than the window, though its region does.")
  static String windowBounds(End a, End b) {
    Buffer memory = bindable(b.side(), 64);
    Buffer target = memory.slice(9, 8).through(bound(b, memory.slice(8, 8), Access.REMOTE_WRITE));
    WorkStatus status = a.attempt(a.data(8).writeTo(1, target));
    if (status == WorkStatus.SUCCESS) {
      return Deviations.defect("succeeds");
    }
    memory.slice(16, 48).expectZeros();
    return Check.oneOf(status, WorkStatus.REMOTE_ACCESS_ERROR);
  }

  @Rule("A window's key reaches no further than its region.")
  static void windowRegionBounds(End a, End b) {
    Buffer page = bindable(b.side(), 64);
    Buffer memory =
        b.side().register(page.memory().asSlice(0, 8), Access.LOCAL_WRITE, Access.BIND_WINDOW);
    expectNoWrite(a, b, memory.shifted(1).through(bound(b, memory, Access.REMOTE_WRITE)));
    page.expectZeros();
  }

  @Rule("A window's key gives only the window's rights.")
  static void windowRights(End a, End b) {
    Buffer memory = bindable(b.side(), 8);
    expectNoWrite(a, b, memory.through(bound(b, memory, Access.REMOTE_READ)));
  }

  @Rule("A window's key is refused on another connection of the same domain.")
  static void windowFromOtherConnection(End a, End b) {
    Buffer memory = bindable(b.side(), 8);
    Buffer target = memory.through(bound(b, memory, Access.REMOTE_WRITE));
    End c = a.side().end();
    End d = b.side().end();
    a.rig().connect(c, d);
    expectNoWrite(c, d, target);
    a.complete(a.data(8).writeTo(2, target));
  }

  @Rule("A window is bound at most once.")
  static String windowBoundOnce(End a, End b) {
    Window window = bound(b, bindable(b.side(), 8), Access.REMOTE_WRITE);
    String outcome = expectBindRefused(b, () -> window);
    a.expectNoCompletion();
    return outcome;
  }

  @Rule("A bind that is flushed opens nothing, though it may keep its region BUSY.")
  static String windowBindFlushed(End a, End b) {
    Buffer memory = bindable(b.side(), 8);
    b.queuePair().fail();
    b.post(Requests.blank().bind(1, window(b.side(), memory, Access.REMOTE_WRITE)));
    b.sent(1, WorkStatus.FLUSHED);
    a.expectNoCompletion();
    return Check.isRefused(memory.region()::close, TransportException.Reason.BUSY)
        ? "BUSY"
        : "closes";
  }

  @Rule("Closing a window revokes its key.")
  static void windowRevoked(End a, End b) {
    Buffer memory = bindable(b.side(), 8);
    Window window = bound(b, memory, Access.REMOTE_WRITE);
    Buffer target = memory.through(window);
    window.close();
    expectNoWrite(a, b, target);
  }

  @Rule("A region is BUSY while a window is bound, which can be closed after its queue pair.")
  static void windowCloseOrder(End a, End b) throws Exception {
    Buffer memory = bindable(b.side(), 8);
    Window window = bound(b, memory, Access.REMOTE_WRITE);
    Check.busy("a region with a window", memory.region());
    a.complete(a.data(8).writeTo(1, memory.through(window)));
    b.queuePair().close();
    window.close();
    memory.region().close();
  }

  @Rule("A window needs a region with the right to bind.")
  static void windowWithoutRight(Rig rig) {
    rig.b().require(Capability.MEMORY_WINDOWS);
    expectNoBind(rig, rig.b().zeros(8));
  }

  @Rule("A window cannot reach past its region.")
  static void windowPastRegion(Rig rig) {
    expectNoBind(rig, bindable(rig.b(), 8).shifted(1));
  }

  @Rule("A window cannot be empty.")
  static String windowEmpty(Rig rig) {
    return expectNoBind(rig, bindable(rig.b(), 8).slice(0, 0));
  }

  static Buffer bindable(Side side, int bytes) {
    side.require(Capability.MEMORY_WINDOWS);
    return side.restricted(bytes, Access.LOCAL_WRITE, Access.BIND_WINDOW);
  }

  static Window window(Side side, Buffer range, Access... access) {
    return side.rig()
        .own(
            side.domain()
                .createWindow(range.region(), range.address(), range.length(), Set.of(access)));
  }

  private static Window bound(End end, Buffer range, Access... access) {
    Window window = window(end.side(), range, access);
    end.complete(Requests.blank().bind(0, window));
    return window;
  }

  private static void expectNoWrite(End from, End to, Buffer target) {
    AccessCases.expectRefused(from, to, from.data(8).writeTo(1, target));
    target.expectZeros();
  }

  private static String expectNoBind(Rig rig, Buffer range) {
    End b = rig.b().end();
    rig.connect(rig.a().end(), b);
    return expectBindRefused(b, () -> window(b.side(), range, Access.REMOTE_WRITE));
  }

  /** Expects a refusal, when the window is made or posted or else by the bind's completion. */
  private static String expectBindRefused(End end, Supplier<Window> window) {
    Runnable bind = () -> end.post(Requests.blank().bind(1, window.get()));
    if (Check.isRefused(bind, TransportException.Reason.INVALID)) {
      return "INVALID";
    }
    end.sent(1, WorkStatus.BIND_ERROR);
    return "BIND_ERROR";
  }
}
