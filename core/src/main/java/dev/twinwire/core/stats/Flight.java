package dev.twinwire.core.stats;

import dev.twinwire.Status;
import java.net.InetSocketAddress;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Flight-recorder events. Their classes load, which is slow, only once a recorder exists. */
public final class Flight {
  private Flight() {}

  /** Records that a connection opened or closed. */
  public static void connection(InetSocketAddress peer, String change) {
    if (FlightRecorder.isInitialized()) {
      ConnectionEvent event = new ConnectionEvent();
      event.peer = peer.toString();
      event.change = change;
      event.commit();
    }
  }

  /** Records that a region was registered, refused or deregistered. */
  public static void registration(long bytes, String change) {
    if (FlightRecorder.isInitialized()) {
      RegistrationEvent event = new RegistrationEvent();
      event.bytes = bytes;
      event.change = change;
      event.commit();
    }
  }

  /** Records that a connection failed. */
  public static void failure(InetSocketAddress peer, Status status, String detail) {
    if (FlightRecorder.isInitialized()) {
      FailureEvent event = new FailureEvent();
      event.peer = peer.toString();
      event.status = status.name();
      event.detail = detail;
      event.commit();
    }
  }

  @Name("dev.twinwire.Connection")
  @Label("Connection")
  @Category("Twinwire")
  static final class ConnectionEvent extends Event {
    String peer = "";
    String change = "";
  }

  @Name("dev.twinwire.Registration")
  @Label("Memory Registration")
  @Category("Twinwire")
  static final class RegistrationEvent extends Event {
    @DataAmount long bytes;
    String change = "";
  }

  @Name("dev.twinwire.Failure")
  @Label("Endpoint Failure")
  @Category("Twinwire")
  static final class FailureEvent extends Event {
    String peer = "";
    String status = "";
    String detail = "";
  }
}
