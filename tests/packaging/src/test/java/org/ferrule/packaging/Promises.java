package org.ferrule.packaging;

import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.ModuleVisitor;
import org.objectweb.asm.Opcodes;

/** Reads from class files what a program can depend on: modifiers, supertypes, signatures and inlined constants. */
final class Promises extends ClassVisitor {
    /** A class that programs can extend or implement. */
    static final String OPEN = "open";
    /** A method that those must then have. */
    static final String DUTY = "abstract ";

    private static final int SHOWN = Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL;

    final SortedMap<String, SortedSet<String>> byClass = new TreeMap<>();
    private SortedSet<String> current = new TreeSet<>();
    private String ownPackage = "";

    Promises() {
        super(Opcodes.ASM9);
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
        current = new TreeSet<>();
        ownPackage = name.substring(0, name.lastIndexOf('/') + 1);
        if (Modifier.isPublic(access)) {
            byClass.put(name, current);
            current.add(
                    Modifier.isInterface(access) ? "interface" : Modifier.isAbstract(access) ? "base class" : "class");
            if (!Modifier.isFinal(access)) {
                current.add(OPEN);
            }
            Stream.concat(Stream.of(parent, signature), Stream.of(interfaces))
                    .filter(type -> type != null && !type.contains("/internal/") && !type.equals("java/lang/Object"))
                    .forEach(type -> current.add("is " + brief(type)));
        }
    }

    @Override
    public ModuleVisitor visitModule(String name, int access, String version) {
        byClass.put("module " + name, current);
        return new ModuleVisitor(api) {
            @Override
            public void visitExport(String exported, int flags, String... onlyTo) {
                if (onlyTo == null) {
                    current.add("exports " + exported);
                }
            }
        };
    }

    @Override
    public void visitPermittedSubclass(String subclass) {
        current.remove(OPEN);
    }

    @Override
    public FieldVisitor visitField(int access, String name, String type, String generic, Object value) {
        add(access, name + ":" + Objects.requireNonNullElse(generic, type) + (value == null ? "" : " = " + value));
        return null;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
        add(
                access,
                name
                        + Objects.requireNonNullElse(generic, type)
                        + ((access & Opcodes.ACC_VARARGS) == 0 ? "" : " varargs")
                        + (thrown == null ? "" : " throws " + String.join(" ", thrown)));
        return null;
    }

    private void add(int access, String member) {
        boolean visible = Modifier.isPublic(access) || Modifier.isProtected(access);
        if (visible && (access & Opcodes.ACC_SYNTHETIC) == 0 && !member.contains("/internal/")) {
            String duty = Modifier.isAbstract(access) ? DUTY : "";
            current.add(duty + (Modifier.toString(access & SHOWN) + " " + brief(member)).strip());
        }
    }

    private String brief(String text) {
        return text.replace(ownPackage, "").replace("java/lang/", "");
    }
}
