package dev.twinwire.core.front;

import dev.twinwire.Claim;
import dev.twinwire.Endpoint;
import dev.twinwire.Message;
import dev.twinwire.Result;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedMessage;
import dev.twinwire.core.engine.FrontSupport;
import dev.twinwire.spi.Host;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the front's side of a bare endpoint. Progress thread only, apart from its fields. */
final class Links {
  final ProgressLoop loop;

  /** Holds live connections only. The link of one that has ended lasts as long as its endpoint. */
  private final Map<Endpoint, Link> live = new LinkedHashMap<>();

  Links(ProgressLoop loop) {
    this.loop = loop;
  }

  SharedEndpoint endpoint(@Nullable Endpoint bare) {
    Link link = (Link) FrontSupport.companion(Objects.requireNonNull(bare));
    if (link == null) {
      link = new Link(this, bare, loop.receives, FrontSupport.tally(bare));
      FrontSupport.setCompanion(bare, link);
      bare.onFailure(link);
      if (bare.state() == Endpoint.State.CONNECTING || bare.state() == Endpoint.State.OPEN) {
        live.put(bare, link);
        if (!loop.isRunning()) {
          link.endpoint.close();
        }
      }
    }
    return link.endpoint;
  }

  SharedEndpoint reconnecting(InetSocketAddress peer, byte[] token) {
    Reconnector reconnector = new Reconnector(this, peer, token);
    live.put(reconnector, reconnector.link);
    reconnector.start();
    return reconnector.link.endpoint;
  }

  /** Names the reconnecting endpoints that have no connection, a line each. */
  List<String> describeOutages() {
    return live.keySet().stream()
        .map(bare -> bare instanceof Reconnector reconnector ? reconnector.describeOutage() : "")
        .filter(outage -> !outage.isEmpty())
        .map(outage -> "a reconnecting endpoint has " + outage)
        .toList();
  }

  /** Starts to close every live connection, each behind the sends that wait in its lane. */
  void closeAll() {
    live.values().forEach(link -> link.endpoint.close());
  }

  void abortAll() {
    live.values().forEach(link -> link.endpoint.abort());
  }

  boolean isEmpty() {
    return live.isEmpty();
  }

  void forget(Endpoint bare) {
    live.remove(bare);
  }

  SharedMessage message(Result result) {
    return new Received(endpoint(result.endpoint()), result.tag(), result.length());
  }

  SharedMessage message(Message bare) {
    return new Received(endpoint(bare.endpoint()), bare.tag(), bare.length());
  }

  SharedClaim claim(Claim bare) {
    return new FrontClaim(loop, bare, message(bare), Host.UNLIMITED);
  }

  private record Received(SharedEndpoint endpoint, long tag, long length)
      implements SharedMessage {}
}
