package dev.twinwire.core.front;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/** Explores the interleavings of submitters with the progress thread's sleep and close. */
class MailboxLincheckTest {
  private static final int INTERLEAVINGS = 150;

  @Test
  void noWakeUpIsLostAndEachThreadKeepsItsOrder() {
    Lincheck.runConcurrentTest(INTERLEAVINGS, () -> consumeAll(true));
  }

  @Test
  void checkFindsTheLostWakeUpOfAConsumerThatSleepsUnasked() {
    assertThatThrownBy(() -> Lincheck.runConcurrentTest(INTERLEAVINGS, () -> consumeAll(false)))
        .hasMessageContaining("hung");
  }

  @Test
  void offerThatRacesTheCloseIsEitherRefusedOrTaken() {
    Lincheck.runConcurrentTest(
        INTERLEAVINGS,
        () -> {
          Mailbox<Integer> mailbox = new Mailbox<>();
          List<Integer> accepted = new ArrayList<>();
          Thread submitter =
              start(() -> {
                for (int item = 0; item < 3; item++) {
                  if (mailbox.offer(item) != Mailbox.Offer.REFUSED) {
                    accepted.add(item);
                  }
                }
              });
          Queue<Integer> taken = new ArrayDeque<>();
          drain(mailbox, taken);
          if (mailbox.trySleep()) {
            mailbox.awake();
          }
          mailbox.close();
          drain(mailbox, taken);
          join(submitter);
          check(accepted.equals(new ArrayList<>(taken)));
        });
  }

  @Test
  void onlyTheOfferThatEndsASleepWakes() {
    Mailbox<Integer> mailbox = new Mailbox<>();
    assertThat(mailbox.offer(1)).isEqualTo(Mailbox.Offer.QUEUED);
    assertThat(mailbox.trySleep()).isFalse();
    drain(mailbox, new ArrayDeque<>());
    assertThat(mailbox.trySleep()).isTrue();
    assertThat(mailbox.offer(2)).isEqualTo(Mailbox.Offer.QUEUED_FOR_SLEEPER);
    assertThat(mailbox.offer(3)).isEqualTo(Mailbox.Offer.QUEUED);
  }

  /** The progress loop in small: the semaphore stands for the worker's wake and awaitWork. */
  private static void consumeAll(boolean heedsRefusal) {
    Mailbox<Integer> mailbox = new Mailbox<>();
    Semaphore wakeUps = new Semaphore(0);
    Thread first = start(() -> submit(mailbox, wakeUps, 1, 2));
    Thread second = start(() -> submit(mailbox, wakeUps, 3));
    ArrayDeque<Integer> taken = new ArrayDeque<>();
    drain(mailbox, taken);
    while (taken.size() < 3) {
      if (mailbox.trySleep() || !heedsRefusal) {
        wakeUps.acquireUninterruptibly();
        mailbox.awake();
      }
      drain(mailbox, taken);
    }
    join(first);
    join(second);
    check(taken.remove(3) && taken.size() == 2 && taken.getFirst() == 1 && taken.getLast() == 2);
  }

  private static void drain(Mailbox<Integer> mailbox, Queue<Integer> taken) {
    mailbox.collect();
    for (Integer item = mailbox.take(); item != null; item = mailbox.take()) {
      taken.add(item);
    }
  }

  private static void submit(Mailbox<Integer> mailbox, Semaphore wakeUps, int... items) {
    for (int item : items) {
      if (mailbox.offer(item) == Mailbox.Offer.QUEUED_FOR_SLEEPER) {
        wakeUps.release();
      }
    }
  }

  /** An assertion library would be explored too, at great cost. */
  private static void check(boolean holds) {
    if (!holds) {
      throw new AssertionError("an item was lost, repeated or out of order");
    }
  }

  private static Thread start(Runnable body) {
    Thread thread = new Thread(body);
    thread.start();
    return thread;
  }

  private static void join(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
