package dev.twinwire.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.reflect.AccessFlag;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The jar has no module descriptor, so these stand in for the checks that one would get. */
class JarTest {
  @AutoClose private final FileSystem jar = FileSystems.newFileSystem(Cluster.JAR);

  JarTest() throws IOException {}

  @Test
  void everyRealBackendIsListed() throws IOException {
    assertThat(
            Files.readAllLines(jar.getPath("META-INF/services/dev.twinwire.spi.BackendProvider")))
        .map(provider -> provider.split("\\.", -1)[2])
        .containsExactlyInAnyOrder("shm", "tcp", "verbs");
  }

  @Test
  void holdsNoClassThatCouldClashWithSparks() throws IOException {
    try (Stream<Path> files = Files.walk(jar.getPath("/"))) {
      assertThat(files.map(Path::toString).filter(name -> name.endsWith(".class")))
          .isNotEmpty()
          .allMatch(name -> name.startsWith("/dev/twinwire/"));
    }
  }

  @Test
  void exportsTheShuffleManagerAlone() throws IOException {
    assertThat(integration())
        .filteredOn(type -> type.flags().has(AccessFlag.PUBLIC))
        .map(type -> type.thisClass().asInternalName())
        .containsExactly("dev/twinwire/spark/TwinwireShuffleManager");
  }

  @Test
  void usesCoresPublicApiAloneAndNoReflection() throws IOException {
    List<String> used = new ArrayList<>();
    for (ClassModel type : integration()) {
      for (PoolEntry entry : type.constantPool()) {
        if (entry instanceof ClassEntry other) {
          used.add(other.asInternalName());
        }
      }
    }

    assertThat(used)
        .noneMatch(name -> name.matches("java/lang/(reflect/.*|invoke/VarHandle)"))
        .filteredOn(name -> name.startsWith("dev/twinwire/"))
        .isNotEmpty()
        .allMatch(name -> name.matches("dev/twinwire/(spark/|spi/)?[^/]+"));
  }

  private List<ClassModel> integration() throws IOException {
    List<ClassModel> classes = new ArrayList<>();
    try (Stream<Path> files = Files.list(jar.getPath("dev/twinwire/spark"))) {
      for (Path file : files.toList()) {
        classes.add(ClassFile.of().parse(file));
      }
    }
    return classes;
  }
}
