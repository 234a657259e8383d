package dev.twinwire.shm;

import dev.twinwire.shm.Libc.Function;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * A mapping of a memory file. The file is in no file system, so it goes with the last process that
 * has it. Its size is sealed, so no peer can cut it short under the mapping.
 */
final class SharedMemory {
  private static final int CLOEXEC_ALLOW_SEALING = 1 | 2;
  private static final int NOEXEC_SEAL = 8;
  private static final int ADD_SEALS = 1033;
  private static final int GET_SEALS = 1034;
  private static final int SEAL_SEAL = 1;
  private static final int SEAL_SIZE = 2 | 4;
  private static final int SEEK_END = 2;
  private static final int READ_WRITE = 1 | 2;
  private static final int MAP_SHARED = 1;
  private static final int MADV_REMOVE = 9;
  private static final int MADV_POPULATE_WRITE = 23;

  private Libc libc;
  private final MemorySegment segment;

  private SharedMemory(Libc libc, MemorySegment segment) {
    this.libc = libc;
    this.segment = segment;
  }

  /** Returns the descriptor of a new file, whose first bytes have their pages. */
  static int createFile(Libc libc, int bytes, int reservedBytes) throws IOException {
    libc.scratch().setString(0, "twinwire");
    long name = libc.scratch().address();
    int file = libc.call(Function.MEMFD_CREATE, name, CLOEXEC_ALLOW_SEALING | NOEXEC_SEAL, 0, 0);
    if (file == -Libc.EINVAL) {
      // Kernels before 6.3 do not know that seal, and later ones can insist on it.
      file = libc.call(Function.MEMFD_CREATE, name, CLOEXEC_ALLOW_SEALING, 0, 0);
    }
    libc.check(file, "create shared memory");
    try {
      libc.check(libc.call(Function.FTRUNCATE, file, bytes, 0, 0), "size shared memory");
      int result;
      do {
        result = libc.call(Function.FALLOCATE, file, 0, 0, reservedBytes);
      } while (result == -Libc.EINTR);
      libc.check(result, "reserve shared memory");
      libc.check(
          libc.call(Function.FCNTL, file, ADD_SEALS, SEAL_SIZE | SEAL_SEAL, 0),
          "seal shared memory");
      return file;
    } catch (IOException e) {
      libc.close(file);
      throw e;
    }
  }

  /** Maps a file, if it is like those of {@link #createFile}. The descriptor stays open. */
  @SuppressWarnings("restricted") // An arena would cost a handshake with every thread at its close.
  static SharedMemory map(Libc libc, int file, int bytes) throws IOException {
    int seals = libc.call(Function.FCNTL, file, GET_SEALS, 0, 0);
    if (seals < 0
        || (seals & SEAL_SIZE) != SEAL_SIZE
        || libc.callLong(Function.LSEEK, file, 0, SEEK_END, 0, 0) != bytes) {
      throw new IOException("the shared memory is not sealed at " + bytes + " bytes");
    }
    long address = libc.callLong(Function.MMAP, 0, bytes, READ_WRITE, MAP_SHARED, file);
    if (address < 0) {
      throw libc.failure("map shared memory", (int) -address);
    }
    return new SharedMemory(libc, MemorySegment.ofAddress(address).reinterpret(bytes));
  }

  /** Returns the memory. Touching it after {@link #unmap} would crash the JVM. */
  MemorySegment segment() {
    return segment;
  }

  /** Gets the pages of a range now, and returns whether there were enough. */
  boolean reserve(int offset, int bytes) {
    int result = advise(offset, bytes, MADV_POPULATE_WRITE);
    // Kernels before 5.14 give the pages only as they are touched.
    if (result == 0 || result == -Libc.EINVAL) {
      return true;
    }
    release(offset, bytes);
    return false;
  }

  /** Gives the pages of a range back to the kernel. */
  void release(int offset, int bytes) {
    advise(offset, bytes, MADV_REMOVE);
  }

  void moveTo(Libc next) {
    libc = next;
  }

  void unmap() {
    libc.call(Function.MUNMAP, segment.address(), segment.byteSize(), 0, 0);
  }

  private int advise(int offset, int bytes, int advice) {
    return libc.call(Function.MADVISE, segment.address() + offset, bytes, advice, 0);
  }
}
