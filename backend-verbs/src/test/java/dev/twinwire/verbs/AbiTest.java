package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Turns every constant of the binding into a static assertion for the C compiler. */
class AbiTest {
  private static final String HEADERS =
      """
      #define _GNU_SOURCE
      #include <errno.h>
      #include <fcntl.h>
      #include <infiniband/verbs.h>
      #include <linux/capability.h>
      #include <netinet/in.h>
      #include <poll.h>
      #include <rdma/rdma_cma.h>
      #include <stddef.h>
      #include <string.h>
      #include <sys/eventfd.h>
      #include <sys/mman.h>
      #include <sys/resource.h>
      #include <unistd.h>
      """;

  private record Verdict(boolean accepted, String messages) {}

  @TempDir Path folder;

  @BeforeEach
  void requireCompilerAndHeaders() throws Exception {
    Verdict verdict = compile(List.of());
    String reason = "needs gcc, libibverbs-dev and librdmacm-dev: " + verdict.messages();
    if (System.getenv("CI") == null) {
      assumeTrue(verdict.accepted(), reason);
    }
    assertThat(verdict.accepted()).as(reason).isTrue();
  }

  @Test
  void everyConstantHasItsCValue() throws Exception {
    List<String> claims = new ArrayList<>();
    for (Field constant : Abi.class.getDeclaredFields()) {
      claims.add(constant.getName() + " == " + constant.getInt(null));
    }
    assertAccepted(claims);
  }

  @Test
  void everyOffsetWidthAndSizeIsThatOfTheCStructure() throws Exception {
    List<String> claims = new ArrayList<>();
    for (Class<?> layout : Structs.class.getDeclaredClasses()) {
      for (Field field : layout.getDeclaredFields()) {
        claims.add(claim("struct " + layout.getAnnotation(Structs.Struct.class).value(), field));
      }
    }
    assertAccepted(claims);
  }

  @Test
  void everyFunctionIsDeclaredAndExported() throws Exception {
    assertAccepted(
        Arrays.stream(CFunction.values())
            .map(function -> "sizeof(&" + function.symbol() + ")")
            .toList());
    assertThat(CFunction.values()).allMatch(CFunction::isPresent);
  }

  @Test
  void aWrongOffsetWouldBeCaught() throws Exception {
    Verdict verdict = compile(List.of("offsetof(struct ibv_wc, status) == 12"));
    assertThat(verdict.accepted()).isFalse();
    assertThat(verdict.messages()).contains("offsetof(struct ibv_wc, status) == 12");
  }

  private static String claim(String struct, Field field) throws IllegalAccessException {
    int value = field.getInt(null);
    Structs.Member member = field.getAnnotation(Structs.Member.class);
    return switch (field.getName()) {
      case "SIZE" -> "sizeof(%s) == %d".formatted(struct, value);
      case "ROOM" -> "sizeof(%s) <= %d".formatted(struct, value);
      default ->
          "offsetof(%1$s, %2$s) == %3$d && sizeof(((%1$s *) 0)->%2$s) == %4$d"
              .formatted(struct, member.name(), value, member.bytes());
    };
  }

  private void assertAccepted(List<String> claims) throws Exception {
    assertThat(claims).isNotEmpty();
    Verdict verdict = compile(claims);
    assertThat(verdict.accepted()).as(verdict.messages()).isTrue();
  }

  private Verdict compile(List<String> claims) throws IOException, InterruptedException {
    StringBuilder program = new StringBuilder(HEADERS);
    claims.forEach(claim -> program.append("_Static_assert(%1$s, \"%1$s\");\n".formatted(claim)));
    Path source = Files.writeString(folder.resolve("abi.c"), program);
    Process gcc;
    try {
      gcc =
          new ProcessBuilder("gcc", "-fsyntax-only", source.toString())
              .redirectErrorStream(true)
              .start();
    } catch (IOException notInstalled) {
      return new Verdict(false, notInstalled.getMessage());
    }
    String messages = new String(gcc.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return new Verdict(gcc.waitFor() == 0, messages);
  }
}
