package dev.twinwire.testkit.tutorial;

import static dev.twinwire.testkit.tutorial.Numbers.decode;
import static dev.twinwire.testkit.tutorial.Numbers.encode;
import static dev.twinwire.testkit.tutorial.RegisterServer.GET;
import static dev.twinwire.testkit.tutorial.RegisterServer.SET;

import dev.twinwire.SharedEndpoint;

// doc:begin tutorial-client
record RegisterClient(SharedEndpoint server) {
  /** When this returns, every client gets the new value. */
  void set(long value) throws InterruptedException {
    server.send(SET, encode(value));
  }

  long get() throws InterruptedException {
    return decode(server.call(GET, encode(0)));
  }
}
// doc:end
