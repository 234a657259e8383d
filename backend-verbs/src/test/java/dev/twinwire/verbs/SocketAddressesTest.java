package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.net.InetAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SocketAddressesTest {
  @ParameterizedTest
  @CsvSource({
    "192.0.2.7, 192.0.2.1, 192.0.2.7",
    "2001:db8::7%3, fe80::1%4, 2001:db8:0:0:0:0:0:7",
    "fe80::7, fe80::1%4, fe80:0:0:0:0:0:0:7%4",
    "fe80::7%5, fe80::1%4, fe80:0:0:0:0:0:0:7%5"
  })
  void onlyALinkLocalAddressKeepsOrBorrowsAScope(String address, String local, String expected) {
    try (Arena arena = Arena.ofConfined()) {
      long encoded =
          SocketAddresses.encode(
              arena, InetAddress.ofLiteral(address), 0xFE01, InetAddress.ofLiteral(local));
      assertThat(Memory.getBytes(encoded + Structs.SockaddrIn.SIN_PORT, 2))
          .containsExactly(0xFE, 0x01);
      assertThat(SocketAddresses.decode(encoded).getAddress().getHostAddress()).isEqualTo(expected);
      assertThat(SocketAddresses.decode(encoded).getPort()).isEqualTo(0xFE01);
    }
  }
}
