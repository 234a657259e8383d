package dev.twinwire.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.release.Checkout.Library;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.StringEntry;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The direction of dependencies, and the rules that hold for every published module. */
class ModulesTest {
  private static final String SPI = "dev.twinwire.spi";
  private static final String CORE = "dev.twinwire.core";
  private static final String SIM = "dev.twinwire.sim";
  private static final String VERBS = "dev.twinwire.verbs";
  private static final String TCP = "dev.twinwire.tcp";
  private static final String SHM = "dev.twinwire.shm";
  private static final String MEMORY = "dev.twinwire.memory";
  private static final String SCENARIOS = "dev.twinwire.scenarios";

  /** What each module may require, besides the JDK and JSpecify. The compiler does the rest. */
  private static final Map<String, Set<String>> MAY_REQUIRE =
      Map.ofEntries(
          Map.entry(SPI, Set.of()),
          Map.entry(CORE, Set.of(SPI)),
          Map.entry(SIM, Set.of(SPI)),
          Map.entry(VERBS, Set.of(SPI)),
          Map.entry(TCP, Set.of(SPI)),
          Map.entry(SHM, Set.of(SPI, TCP)),
          Map.entry("dev.twinwire", Set.of(CORE, VERBS, TCP, SHM)),
          Map.entry("dev.twinwire.micrometer", Set.of(CORE, "micrometer.core")),
          Map.entry(
              "dev.twinwire.netty",
              Set.of(CORE, "io.netty.buffer", "io.netty.common", "io.netty.transport")),
          Map.entry(MEMORY, Set.of(CORE)),
          Map.entry(SCENARIOS, Set.of(SPI, CORE, MEMORY, SIM, TCP)),
          Map.entry("dev.twinwire.testkit", Set.of(SPI, CORE, SIM, "org.junit.jupiter.api")));

  private static final Pattern MUTABLE_TYPE =
      Pattern.compile(
          "java\\.(util\\.concurrent\\..*|util\\.(BitSet|.*Random.*)|nio\\.\\w*Buffer|lang\\.(\\w*ThreadLocal|StringBu.*))");

  @Test
  void modulesRequireOnlyWhatTheTableAllows() {
    List<Library> libraries = Checkout.libraries();
    assertThat(libraries).map(Library::name).hasSameElementsAs(MAY_REQUIRE.keySet());
    for (Library library : libraries) {
      assertThat(library.descriptor().requires())
          .map(ModuleDescriptor.Requires::name)
          .filteredOn(name -> !name.matches("(java|jdk)\\..*|org\\.jspecify"))
          .as("what %s requires", library.name())
          .isSubsetOf(MAY_REQUIRE.get(library.name()));
    }
  }

  @Test
  void coreExportsItsInsidesToTheScenariosAlone() {
    assertThat(Checkout.library(CORE).descriptor().exports())
        .filteredOn(export -> !export.source().equals("dev.twinwire"))
        .allSatisfy(export -> assertThat(export.targets()).containsExactly(SCENARIOS));
  }

  @Test
  void spiExportsItsInsidesToCoreTheRealBackendsAndTheScenariosAlone() {
    assertThat(Checkout.library(SPI).descriptor().exports())
        .filteredOn(export -> !export.source().equals(SPI))
        .allSatisfy(export ->
            assertThat(export.targets())
                .containsExactlyInAnyOrder(CORE, TCP, VERBS, SHM, SCENARIOS));
  }

  @Test
  void tcpExportsItsSeamToTheScenariosAndShmAlone() {
    assertThat(Checkout.library(TCP).descriptor().exports())
        .isNotEmpty()
        .allSatisfy(
            export -> assertThat(export.targets()).containsExactlyInAnyOrder(SCENARIOS, SHM));
  }

  @Test
  void coreNamesNoBackend() throws IOException {
    List<String> found = new ArrayList<>();
    for (ClassModel type : coreClasses()) {
      for (PoolEntry entry : type.constantPool()) {
        if (entry instanceof StringEntry text
            && text.stringValue()
                .matches("(?i)(dev\\.twinwire\\.)?(sim|verbs|tcp|shm|rxe)(\\..*)?")) {
          found.add(type.thisClass().asInternalName() + " has \"" + text.stringValue() + "\"");
        }
      }
    }
    assertThat(found).as("core asks for limits and capabilities, never for a name").isEmpty();
  }

  @Test
  void librariesHaveNoStaticMutableFields() throws IllegalAccessException {
    List<Field> found = new ArrayList<>();
    for (Library library : Checkout.libraries()) {
      for (Class<?> type : library.classes()) {
        for (Field field : type.getDeclaredFields()) {
          if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && isMutable(field)) {
            found.add(field);
          }
        }
      }
    }
    assertThat(found).as("state that two contexts in one process would share").isEmpty();
  }

  @Test
  void bomManagesEveryLibraryAndNothingElse() {
    String bom = Checkout.read(Checkout.ROOT.resolve("bom/pom.xml"));
    // Spark's shuffle is no module, so not among the libraries. It has a plain and an "all" jar.
    List<String> expected = new ArrayList<>(List.of("twinwire-spark", "twinwire-spark"));
    for (Library library : Checkout.libraries()) {
      String pom = Checkout.read(library.folder().resolve("pom.xml"));
      expected.add(values("artifactId", pom.substring(pom.indexOf("</parent>"))).getFirst());
    }
    String managed =
        bom.substring(bom.indexOf("<dependencies>"), bom.indexOf("</dependencies>"))
            .replaceAll("(?s)<exclusions>.*?</exclusions>", "");

    assertThat(values("artifactId", managed)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(bom).doesNotContain("<parent>");
    assertThat(values("version", bom).getFirst())
        .isEqualTo(values("version", Checkout.read(Checkout.ROOT.resolve("pom.xml"))).getFirst());
  }

  /** Users' tests have had remote memory through the test kit since its first release. */
  @Test
  void testKitBringsRemoteMemoryButNotTheScenarios() {
    assertThat(Checkout.read(Checkout.ROOT.resolve("testkit/pom.xml")))
        .containsPattern("<artifactId>twinwire-remote-memory</artifactId>\\s*</dependency>")
        .doesNotContain("twinwire-scenarios");
  }

  private static List<String> values(String element, String xml) {
    return Pattern.compile("<" + element + ">([^<]*)<")
        .matcher(xml)
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  /** An array passes as a look-up table if no other class can reach it. */
  private static boolean isMutable(Field field) throws IllegalAccessException {
    Class<?> type = field.getType();
    if (!Modifier.isFinal(field.getModifiers()) || MUTABLE_TYPE.matcher(type.getName()).matches()) {
      return true;
    }
    if (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
      field.setAccessible(true);
      return !field
          .get(null)
          .getClass()
          .getName()
          .matches("java\\.util\\..*(Immutable|Unmodifiable).*");
    }
    if (type.isArray() && !Modifier.isPrivate(field.getModifiers())) {
      field.setAccessible(true);
      return Array.getLength(field.get(null)) > 0;
    }
    return false;
  }

  private static List<ClassModel> coreClasses() throws IOException {
    List<ClassModel> classes = new ArrayList<>();
    for (Path file : Checkout.library(CORE).classFiles()) {
      classes.add(ClassFile.of().parse(file));
    }
    assertThat(classes).isNotEmpty();
    return classes;
  }
}
