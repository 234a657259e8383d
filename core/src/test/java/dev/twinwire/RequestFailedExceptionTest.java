package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Field;
import org.junit.jupiter.api.Test;

class RequestFailedExceptionTest {
  @Test
  void everyStatusSurvivesSerializationWithItsEffectAndDetail() throws Exception {
    for (Field constant : Status.class.getFields()) {
      Status status = (Status) constant.get(null);
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
        out.writeObject(new RequestFailedException(status, Effect.UNKNOWN, "why", null));
      }
      try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
        RequestFailedException copy = (RequestFailedException) in.readObject();
        assertThat(copy.status()).isSameAs(status);
        assertThat(copy.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(copy.detail()).isEqualTo("why");
      }
    }
  }
}
