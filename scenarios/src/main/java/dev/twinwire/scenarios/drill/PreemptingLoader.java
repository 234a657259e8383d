package dev.twinwire.scenarios.drill;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;

/**
 * Loads a second copy of the library, in which the code that threads share calls {@link
 * Preemption#point} before each step that another thread could come between. The drills are copied
 * with it, so that they use it. The simulator and the SPI are not.
 */
final class PreemptingLoader extends ClassLoader {
  private static final Pattern COPIED = Pattern.compile("dev\\.twinwire\\.(?!spi\\.|sim\\.).*");

  /** These count as shared even where they have lost their atomics by mistake. */
  private static final Pattern SHARED =
      Pattern.compile(
          "dev\\.twinwire\\.(Twinwire|core\\.(front|task)\\..*|.*(Alarms|Errands|LooseArrival|PoolBuffer|Invalidations|PinBudget|ServerThread))(\\$.*)?");

  private static final Pattern CONCURRENT =
      Pattern.compile("java/(util/(concurrent/.*|Queue)|lang/invoke/VarHandle)");
  private static final ClassDesc PREEMPTION = ClassDesc.of(Preemption.class.getName());
  private static final MethodTypeDesc POINT =
      MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_int);

  private final ClassFile classFiles;

  PreemptingLoader(ClassLoader parent) {
    super("preempting", parent);
    classFiles =
        ClassFile.of(
            ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofClassLoading(parent)));
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!COPIED.matcher(name).matches()) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream in = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = in.readAllBytes();
      ClassModel model = classFiles.parse(bytes);
      bytes = isShared(name, model) ? withPoints(model) : bytes;
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private static boolean isShared(String name, ClassModel model) {
    return SHARED.matcher(name).matches()
        || (!name.startsWith("dev.twinwire.scenarios.")
            && StreamSupport.stream(model.constantPool().spliterator(), false)
                .anyMatch(entry ->
                    entry instanceof ClassEntry used
                        && used.asInternalName().startsWith("java/util/concurrent/atomic/Atomic")
                        && !used.asInternalName().endsWith("Array")));
  }

  private byte[] withPoints(ClassModel model) {
    return classFiles.transformClass(
        model,
        (out, element) -> {
          // An initializer's object is not shared yet.
          if (element instanceof MethodModel method
              && !method.methodName().stringValue().startsWith("<")) {
            out.transformMethod(
                method, MethodTransform.transformingCode(new Points(model, method)));
          } else {
            out.with(element);
          }
        });
  }

  /** Numbers the points of one method, alike in whatever order the classes are loaded. */
  private static final class Points implements CodeTransform {
    private final ClassModel owner;
    private int site;

    Points(ClassModel owner, MethodModel method) {
      this.owner = owner;
      site =
          (owner.thisClass().asInternalName() + method.methodName() + method.methodType())
              .hashCode();
    }

    @Override
    public void accept(CodeBuilder out, CodeElement element) {
      boolean racy =
          switch (element) {
            case FieldInstruction access -> isMutable(access);
            case InvokeInstruction call ->
                CONCURRENT.matcher(call.owner().asInternalName()).matches();
            default -> false;
          };
      if (racy) {
        out.loadConstant(site++).invokestatic(PREEMPTION, "point", POINT);
      }
      out.with(element);
    }

    private boolean isMutable(FieldInstruction access) {
      return access.owner().equals(owner.thisClass())
          && owner.fields().stream()
              .anyMatch(field ->
                  field.fieldName().equals(access.name()) && !field.flags().has(AccessFlag.FINAL));
    }
  }
}
