package dev.twinwire.release;

import static java.util.stream.Collectors.joining;

import dev.twinwire.release.Checkout.Library;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Lists what a module exports to everybody, one {@code owner: fact} a line. Each line stands alone,
 * so a compatible change only ever adds lines.
 */
final class ApiListing {
  private static final int API_MODIFIERS =
      Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL | Modifier.ABSTRACT;

  private ApiListing() {}

  static List<String> of(Library library) throws IllegalAccessException {
    Set<String> lines = new TreeSet<>();
    ModuleDescriptor module = library.descriptor();
    String owner = "module " + module.name();
    lines.add(owner);
    List<String> packages =
        module.exports().stream()
            .filter(each -> !each.isQualified())
            .map(ModuleDescriptor.Exports::source)
            .toList();
    packages.forEach(name -> lines.add(owner + ": exports " + name));
    module.requires().stream()
        .filter(each -> each.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE))
        .forEach(each -> lines.add(owner + ": requires transitive " + each.name()));
    module.provides().forEach(each -> lines.add(owner + ": provides " + each.service()));
    for (Class<?> type : library.classes()) {
      if (packages.contains(type.getPackageName()) && isVisible(type)) {
        facts(type).forEach(fact -> lines.add(type.getName() + ": " + fact));
      }
    }
    return List.copyOf(lines);
  }

  /** Returns the changes that break users: a line lost, or more for every backend to implement. */
  static List<String> breaks(List<String> before, List<String> after) {
    Stream<String> lost = before.stream().filter(line -> !after.contains(line));
    Stream<String> demanded =
        after.stream()
            .filter(line ->
                line.matches("dev\\.twinwire\\.spi\\.\\S+ \\w+ abstract .*\\(.*")
                    && !before.contains(line))
            .filter(line -> before.stream().anyMatch(old -> owner(old).equals(owner(line))));
    return Stream.concat(lost.map(line -> "- " + line), demanded.map(line -> "+ " + line)).toList();
  }

  private static String owner(String line) {
    return line.split(": ", 2)[0];
  }

  private static boolean isVisible(Class<?> type) {
    return isVisible(type.getModifiers())
        && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static boolean isApi(Member member) {
    return isVisible(member.getModifiers()) && !member.isSynthetic();
  }

  private static List<String> facts(Class<?> type) throws IllegalAccessException {
    List<String> facts = new ArrayList<>();
    facts.add("is " + type.toGenericString().replace(" " + type.getName(), ""));
    Stream.concat(
            Stream.ofNullable(type.getAnnotatedSuperclass()),
            Stream.of(type.getAnnotatedInterfaces()))
        .filter(parent -> !parent.getType().equals(Object.class))
        .forEach(parent -> facts.add("is a " + parent));
    for (Field field : type.getDeclaredFields()) {
      if (isApi(field)) {
        facts.add(describe(field));
      }
    }
    Stream.<Executable>concat(
            Stream.of(type.getDeclaredConstructors()), Stream.of(type.getDeclaredMethods()))
        .filter(ApiListing::isApi)
        .forEach(each -> facts.add(describe(each)));
    return facts;
  }

  /** A constant's value is part of the API, because callers compile it in. */
  private static String describe(Field field) throws IllegalAccessException {
    boolean constant =
        Modifier.isStatic(field.getModifiers())
            && (field.getType().isPrimitive() || field.getType().equals(String.class));
    return modifiers(field)
        + " "
        + field.getAnnotatedType()
        + " "
        + field.getName()
        + (constant ? " = " + field.get(null) : "");
  }

  private static String describe(Executable member) {
    StringBuilder text = new StringBuilder(modifiers(member));
    for (TypeVariable<?> variable : member.getTypeParameters()) {
      text.append(" <" + variable + " extends " + join(variable.getAnnotatedBounds()) + ">");
    }
    text.append(
        member instanceof Method
            ? " " + member.getAnnotatedReturnType() + " " + member.getName()
            : " new");
    text.append(
        "(" + join(member.getAnnotatedParameterTypes()) + (member.isVarArgs() ? "...)" : ")"));
    if (member.getExceptionTypes().length > 0) {
      text.append(" throws " + join(member.getAnnotatedExceptionTypes()));
    }
    if (member instanceof Method method && method.getDefaultValue() != null) {
      text.append(" default " + Arrays.deepToString(new Object[] {method.getDefaultValue()}));
    }
    return text.toString().replace("@org.jspecify.annotations.Nullable()", "@Nullable");
  }

  private static String modifiers(Member member) {
    return Modifier.toString(member.getModifiers() & API_MODIFIERS);
  }

  private static String join(AnnotatedType[] types) {
    return Stream.of(types).map(Object::toString).collect(joining(", "));
  }
}
