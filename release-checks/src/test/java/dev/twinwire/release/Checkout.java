package dev.twinwire.release;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The source tree around these tests, and the modules that were compiled in it. */
final class Checkout {
  /** Maven runs a module's tests in that module's folder. */
  static final Path ROOT = Path.of("").toAbsolutePath().getParent();

  /** A published module. */
  record Library(Path folder, ModuleDescriptor descriptor) {
    static Library in(Path folder) {
      Path classes = folder.resolve("target/classes");
      return new Library(
          folder,
          ModuleFinder.of(classes).findAll().stream()
              .findFirst()
              .orElseThrow(() -> new AssertionError("make release-checks depend on " + folder))
              .descriptor());
    }

    String name() {
      return descriptor.name();
    }

    List<Path> classFiles() {
      return files(folder.resolve("target/classes/dev"), ".class");
    }

    /** Loads every class, and initialises none. */
    List<Class<?>> classes() {
      List<Class<?>> classes = new ArrayList<>();
      for (Path file : classFiles()) {
        String path = folder.resolve("target/classes").relativize(file).toString();
        String name = path.substring(0, path.lastIndexOf('.')).replace('/', '.');
        try {
          classes.add(Class.forName(name, false, Checkout.class.getClassLoader()));
        } catch (ClassNotFoundException e) {
          throw new AssertionError("make release-checks depend on " + folder, e);
        }
      }
      return classes;
    }
  }

  private Checkout() {}

  static List<Library> libraries() {
    return projects().stream()
        .filter(folder -> !folder.endsWith("examples"))
        .filter(folder -> Files.exists(folder.resolve("src/main/java/module-info.java")))
        .map(Library::in)
        .toList();
  }

  static Library library(String name) {
    return libraries().stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }

  /** Returns the folders that have a POM. */
  static List<Path> projects() {
    try (Stream<Path> folders = Files.walk(ROOT, 2)) {
      return folders
          .filter(folder -> !folder.equals(ROOT) && Files.exists(folder.resolve("pom.xml")))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Path> files(Path folder, String suffix) {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns whether scripts/refresh asked for this to be rewritten rather than compared. */
  static boolean isRefreshing(String what) {
    return what.equals(System.getProperty("twinwire.refresh"));
  }
}
