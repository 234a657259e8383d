package dev.twinwire.cli;

import static java.util.stream.Collectors.joining;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.PortInfo;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Watches those counters of an RDMA port that show a bad link, as Linux reports them. */
final class LinkCounters {
  /**
   * A row for each kind of trouble and driver: rxe, mlx5, bnxt_re and irdma, in that order. The
   * first two both have {@code duplicate_request}.
   */
  private static final String NAMES =
      """
      retransmit,completer_retry_err,retry_exceeded_err,duplicate_request
      retransmit,local_ack_timeout_err,roce_adp_retrans,req_transport_retries_exceeded
      retransmit,to_retransmits,max_retry_exceeded,dup_req
      retransmit,RetransSegs,tcpRetransSegs,RTO
      outOfSequence,out_of_seq_request,rcvd_seq_err
      outOfSequence,out_of_sequence,packet_seq_err,implied_nak_seq_err
      outOfSequence,oos_drop_count,seq_err_naks_rcvd
      outOfSequence,Rcvd Out of order packets,Nak Sequence Error,Nak Sequence Error Implied
      rnr,send_rnr_err,rcvd_rnr_err
      rnr,out_of_buffer,rnr_nak_retry_err
      rnr,rx_out_of_buffer,rnr_naks_rcvd
      rnr,RNR sent,RNR received
      """;

  private record Counter(String kind, String name) {}

  private final Path folder;
  private final Map<Counter, Long> first;

  /** Takes the first reading from a folder, which need not exist. */
  LinkCounters(Path folder) {
    this.folder = folder;
    this.first = read();
  }

  /** Starts to watch the port that the backend opens for this address. */
  static LinkCounters of(Backend backend, @Nullable InetAddress address) {
    try (Device device = backend.open(address)) {
      int port =
          backend.ports().stream()
              .filter(each -> each.addresses().contains(device.address()))
              .mapToInt(PortInfo::port)
              .findFirst()
              .orElse(1);
      return new LinkCounters(
          Path.of("/sys/class/infiniband", device.name(), "ports", port + "", "hw_counters"));
    }
  }

  /** Returns how far each counter has risen, by kind and then by the driver's name for it. */
  Map<String, Map<String, Long>> rises() {
    Map<String, Map<String, Long>> rises = new LinkedHashMap<>();
    read()
        .forEach((counter, now) -> {
          Long before = first.get(counter);
          if (before != null) {
            // One that has wrapped, or been reset, has risen by at least its value.
            rises
                .computeIfAbsent(counter.kind, _ -> new LinkedHashMap<>())
                .put(counter.name, now < before ? now : now - before);
          }
        });
    return rises;
  }

  /** Returns the text report's line for one kind. */
  static String line(String kind, Map<String, Long> rises) {
    return rises.entrySet().stream()
        .map(rise -> rise.getKey() + " +" + rise.getValue())
        .collect(joining(", ", "counted  " + kind + ": ", ""));
  }

  private Map<Counter, Long> read() {
    Map<Counter, Long> values = new LinkedHashMap<>();
    for (List<String> row : NAMES.lines().map(line -> List.of(line.split(",", -1))).toList()) {
      for (String name : row.subList(1, row.size())) {
        try {
          String text = Files.readString(folder.resolve(name));
          values.put(new Counter(row.getFirst(), name), Long.parseLong(text.strip()));
        } catch (IOException | NumberFormatException _) {
          // It is another driver's, or this device does not give it.
        }
      }
    }
    return values;
  }
}
