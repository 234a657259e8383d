package dev.twinwire.netty;

import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Netty's codecs on the transport's own allocator, which the suite replaces. */
@SuppressWarnings("FutureReturnValueIgnored")
class ProtocolsTest extends OnBackends {
  private static final int LONGEST = 4 * MIB;

  @ParameterizedTest
  @EnumSource(names = {"JDK", "OPENSSL"})
  void httpsEchoesALargeBodyAndCloses(SslProvider provider) throws Exception {
    X509Bundle identity =
        new CertificateBuilder()
            .subject("cn=localhost")
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    SslContext serverTls =
        SslContextBuilder.forServer(identity.toKeyManagerFactory()).sslProvider(provider).build();
    SslContext clientTls =
        SslContextBuilder.forClient()
            .trustManager(identity.toTrustManagerFactory())
            .endpointIdentificationAlgorithm(null)
            .sslProvider(provider)
            .build();
    listen(
        initializer(channel ->
            channel
                .pipeline()
                .addLast(serverTls.newHandler(channel.alloc()), new HttpServerCodec())
                .addLast(new HttpObjectAggregator(LONGEST), new Echo())));
    End end = new End();
    clientBootstrap
        .handler(
            initializer(channel ->
                channel
                    .pipeline()
                    .addLast(clientTls.newHandler(channel.alloc()), new HttpClientCodec())
                    .addLast(new HttpObjectAggregator(LONGEST), new Body(), end)))
        .connect(listener.localAddress())
        .sync();

    end.channel.writeAndFlush(post(end.onLoop(() -> end.next(MIB + 1))));
    end.awaitInactive();
    end.awaitAllFrom(end);
  }

  @Test
  void http2EchoesOnSeveralStreamsAtOnce() throws InterruptedException {
    listen(
        initializer(channel ->
            channel
                .pipeline()
                .addLast(Http2FrameCodecBuilder.forServer().build())
                .addLast(
                    new Http2MultiplexHandler(
                        new ChannelInitializer<Channel>() {
                          @Override
                          protected void initChannel(Channel stream) {
                            stream
                                .pipeline()
                                .addLast(new Http2StreamFrameToHttpObjectCodec(true))
                                .addLast(new HttpObjectAggregator(LONGEST), new Echo());
                          }
                        }))));
    Channel connection =
        clientBootstrap
            .handler(
                initializer(channel ->
                    channel
                        .pipeline()
                        .addLast(Http2FrameCodecBuilder.forClient().build())
                        .addLast(new Http2MultiplexHandler(new ChannelInboundHandlerAdapter()))))
            .connect(listener.localAddress())
            .sync()
            .channel();

    List<End> ends = Stream.generate(End::new).limit(4).toList();
    for (End end : ends) {
      Channel stream = new Http2StreamChannelBootstrap(connection).open().sync().getNow();
      stream
          .pipeline()
          .addLast(new Http2StreamFrameToHttpObjectCodec(false))
          .addLast(new HttpObjectAggregator(LONGEST), new Body(), end);
      stream.writeAndFlush(post(end.out.fill(stream.alloc().buffer(), 300_000)));
    }
    ends.forEach(end -> end.awaitAllFrom(end));
  }

  private static FullHttpRequest post(ByteBuf body) {
    FullHttpRequest request = new DefaultFullHttpRequest(HTTP_1_1, HttpMethod.POST, "/", body);
    request.headers().set("host", "localhost");
    HttpUtil.setContentLength(request, body.readableBytes());
    return request;
  }

  private static final class Echo extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      var response = new DefaultFullHttpResponse(HTTP_1_1, OK, request.content().retain());
      HttpUtil.setContentLength(response, response.content().readableBytes());
      context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }
  }

  private static final class Body extends SimpleChannelInboundHandler<FullHttpResponse> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
      context.fireChannelRead(response.content().retain());
    }
  }
}
