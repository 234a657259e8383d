package dev.twinwire.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * What makes a process part of one application.
 *
 * <p>A connection's token names the application and the executor that it is meant for, since a port
 * may have passed to another process, whose blocks have the same ids. If the application has a
 * secret, each end then proves that it knows it, by a MAC over the token and a nonce from each. The
 * client goes first, so a stranger who connects gets nothing to guess the secret from.
 */
final class Credentials {
  static final int NONCE_BYTES = 32;
  private static final String MAC = "HmacSHA256";

  /** Who gives a proof. One end's is of no use to the other. */
  enum Role {
    CLIENT,
    SERVER
  }

  private final String appId;
  private final @Nullable SecretKeySpec key;
  private final SecureRandom random = new SecureRandom();

  Credentials(String appId, @Nullable String secret) {
    this.appId = appId;
    key = secret == null ? null : new SecretKeySpec((Protocol.NAME + secret).getBytes(UTF_8), MAC);
  }

  boolean hasSecret() {
    return key != null;
  }

  /** Returns the token for a connection to this executor. It is no secret. */
  byte[] token(String executorId) {
    return String.join("\n", Protocol.NAME, appId, executorId).getBytes(UTF_8);
  }

  byte[] newNonce() {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    return nonce;
  }

  byte[] proof(Role role, String executorId, byte[] clientNonce, byte[] serverNonce) {
    if (clientNonce.length != NONCE_BYTES || serverNonce.length != NONCE_BYTES) {
      throw new IllegalArgumentException("a nonce has " + NONCE_BYTES + " bytes");
    }
    try {
      Mac mac = Mac.getInstance(MAC);
      mac.init(key);
      mac.update(role.name().getBytes(UTF_8));
      mac.update(clientNonce);
      mac.update(serverNonce);
      return mac.doFinal(token(executorId));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("cannot compute " + MAC, e);
    }
  }
}
