package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkCountersTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "completer_retry_err, out_of_seq_request, rcvd_rnr_err",
    "local_ack_timeout_err, packet_seq_err, out_of_buffer",
    "to_retransmits, oos_drop_count, rnr_naks_rcvd",
    "RetransSegs, Nak Sequence Error, RNR sent"
  })
  void eachDriversCountersAreReportedByTheirRise(String retransmit, String sequence, String rnr)
      throws IOException {
    set(Map.of(retransmit, 100, sequence, 7, rnr, 3, "sent_pkts", 1));
    LinkCounters counters = new LinkCounters(folder);
    set(Map.of(retransmit, 112, sequence, 8, "sent_pkts", 5000));

    assertThat(counters.rises())
        .containsExactly(
            Map.entry("retransmit", Map.of(retransmit, 12L)),
            Map.entry("outOfSequence", Map.of(sequence, 1L)),
            Map.entry("rnr", Map.of(rnr, 0L)));
  }

  @Test
  void aCounterThatWrapsDoesNotFall() throws IOException {
    set(Map.of("out_of_sequence", 0xFFFF_FFF0L));
    LinkCounters counters = new LinkCounters(folder);
    set(Map.of("out_of_sequence", 5));

    assertThat(LinkCounters.line("outOfSequence", counters.rises().get("outOfSequence")))
        .isEqualTo("counted  outOfSequence: out_of_sequence +5");
  }

  @Test
  void whatCannotBeReadBothTimesIsLeftOut() throws IOException {
    set(Map.of("dup_req", "N/A", "RTO", 4));
    LinkCounters counters = new LinkCounters(folder);
    set(Map.of("dup_req", 9, "RTO", ""));

    assertThat(counters.rises()).isEmpty();
    assertThat(new LinkCounters(folder.resolve("no such device")).rises()).isEmpty();
  }

  private void set(Map<String, ?> values) throws IOException {
    for (Map.Entry<String, ?> counter : values.entrySet()) {
      Files.writeString(folder.resolve(counter.getKey()), counter.getValue() + "\n");
    }
  }
}
