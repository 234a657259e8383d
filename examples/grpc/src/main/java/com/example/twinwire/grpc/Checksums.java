package com.example.twinwire.grpc;

import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * A gRPC service that knows nothing of Twinwire. Its messages are plain bytes, so that it needs no
 * code generator; a service from a {@code .proto} file is served in the same way.
 */
final class Checksums {
  private static final String NAME = "example.Checksums";

  /** Answers a block with its checksum. */
  static final MethodDescriptor<byte[], byte[]> ONE = method(MethodType.UNARY, "One");

  /** Answers each block of a stream with its checksum. */
  static final MethodDescriptor<byte[], byte[]> EACH = method(MethodType.BIDI_STREAMING, "Each");

  private Checksums() {}

  static ServerServiceDefinition service() {
    return ServerServiceDefinition.builder(NAME)
        .addMethod(ONE, ServerCalls.asyncUnaryCall(Checksums::one))
        .addMethod(EACH, ServerCalls.asyncBidiStreamingCall(Checksums::each))
        .build();
  }

  static byte[] of(byte[] block) {
    CRC32 sum = new CRC32();
    sum.update(block);
    return ByteBuffer.allocate(Long.BYTES).putLong(sum.getValue()).array();
  }

  private static void one(byte[] block, StreamObserver<byte[]> answer) {
    answer.onNext(of(block));
    answer.onCompleted();
  }

  private static StreamObserver<byte[]> each(StreamObserver<byte[]> answers) {
    return new StreamObserver<>() {
      @Override
      public void onNext(byte[] block) {
        answers.onNext(of(block));
      }

      @Override
      public void onError(Throwable cause) {
        // The client has cancelled the call, so nobody is left to answer.
      }

      @Override
      public void onCompleted() {
        answers.onCompleted();
      }
    };
  }

  private static MethodDescriptor<byte[], byte[]> method(MethodType type, String name) {
    return MethodDescriptor.newBuilder(new Bytes(), new Bytes())
        .setType(type)
        .setFullMethodName(MethodDescriptor.generateFullMethodName(NAME, name))
        .build();
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new ByteArrayInputStream(message);
    }

    @Override
    public byte[] parse(InputStream stream) {
      try {
        return stream.readAllBytes();
      } catch (IOException e) {
        throw Status.INTERNAL.withCause(e).asRuntimeException();
      }
    }
  }
}
