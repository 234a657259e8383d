package dev.twinwire.core;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Twinwire;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.operation.Request;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Holds core to the picture in {@code docs/architecture.md}. */
class LayersTest {
  private static final String CORE = "dev.twinwire.core.";

  /** From the top. A package uses only those in lower rows, so there is no cycle. */
  private static final List<Set<String>> LAYERS =
      List.of(
          Set.of("front", "task"),
          Set.of("engine"),
          Set.of("call", "stream"),
          Set.of("message", "onesided", "lifecycle"),
          Set.of("transmit"),
          Set.of("operation"),
          Set.of("memory", "connection"),
          Set.of("device"),
          Set.of("pool", "cache", "match", "request", "flow"),
          Set.of("pin", "wire"),
          Set.of("stats"),
          Set.of("inspect", "util", "settings"));

  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackagesOf(Twinwire.class);

  private static final List<JavaClass> INSIDE = ALL.stream().filter(LayersTest::isInside).toList();

  @Test
  void everyPackageHasItsLayerAndSaysWhatItIsFor() {
    assertThat(INSIDE)
        .map(LayersTest::layerName)
        .hasSameElementsAs(LAYERS.stream().flatMap(Set::stream).toList());
    assertThat(INSIDE)
        .allSatisfy(type -> assertThat(type.getPackage().tryGetPackageInfo()).isPresent());
  }

  @Test
  void packagesUseOnlyThoseBelowThem() {
    assertThat(INSIDE.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> isInside(use.getTargetClass()))
        .filteredOn(use -> !layerName(use.getOriginClass()).equals(layerName(use.getTargetClass())))
        .isNotEmpty()
        .filteredOn(use -> depth(use.getTargetClass()) <= depth(use.getOriginClass()))
        .map(Dependency::getDescription)
        .isEmpty();
  }

  /** The API's types are every layer's words, so they must not lead back to the top. */
  @Test
  void theApiEntersTheLayersOnlyThroughItsFactories() {
    noClasses()
        .that()
        .resideInAPackage("dev.twinwire")
        .and()
        .doNotBelongToAnyOf(Twinwire.class, RemoteRegion.class)
        .and()
        .doNotHaveSimpleName("Backends")
        .should()
        .dependOnClassesThat(
            resideInAPackage(CORE + "(*)").and(not(resideInAPackage(CORE + "settings"))))
        .check(ALL);
    noClasses()
        .that()
        .resideInAPackage(CORE + "(*)")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Twinwire.class)
        .check(ALL);
  }

  @Test
  void theEngineIsKnownInItsOwnPackageAlone() {
    classes().that().haveSimpleName("Engine").should().bePackagePrivate().check(ALL);
  }

  @Test
  void onlyTheLifecycleMovesAConnectionOn() {
    methods()
        .that()
        .areDeclaredIn(Connection.class)
        .and()
        .haveNameMatching("enter|meet|finishHandshake|askToClose|setCause")
        .should()
        .onlyBeCalled()
        .byClassesThat(resideInAPackage(CORE + "lifecycle"))
        .check(ALL);
  }

  @Test
  void requestChangesOnlyThroughItsOwnMethods() {
    assertThat(INSIDE.stream().flatMap(type -> type.getFieldAccessesFromSelf().stream()))
        .filteredOn(access -> access.getAccessType() == JavaFieldAccess.AccessType.SET)
        .filteredOn(access -> access.getTargetOwner().isAssignableTo(Request.class))
        .isNotEmpty()
        .filteredOn(access -> !access.getOriginOwner().equals(access.getTargetOwner()))
        .map(JavaFieldAccess::getDescription)
        .isEmpty();
  }

  private static boolean isInside(JavaClass type) {
    return type.getPackageName().startsWith(CORE);
  }

  private static String layerName(JavaClass type) {
    return type.getPackageName().substring(CORE.length());
  }

  private static int depth(JavaClass type) {
    return IntStream.range(0, LAYERS.size())
        .filter(row -> LAYERS.get(row).contains(layerName(type)))
        .findFirst()
        .orElseThrow();
  }
}
