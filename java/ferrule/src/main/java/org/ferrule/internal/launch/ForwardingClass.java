package org.ferrule.internal.launch;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes the class file of a class whose methods each call a method handle. Unlike a {@code Proxy}, such a class boxes no
 * argument. The format is that of chapter 4 of the JVM's specification. No method has a branch, so none needs a stack map.
 *
 * <p>The constructor takes a {@code MethodHandle[]} with one handle for each method, of the method's erased type.
 */
public final class ForwardingClass {
    private static final int JAVA_17 = 61;
    private static final int ACC_SUPER = 0x20;
    private static final int ACC_SYNTHETIC = 0x1000;

    private static final int UTF8 = 1;
    private static final int CLASS = 7;
    private static final int FIELD_REF = 9;
    private static final int METHOD_REF = 10;
    private static final int NAME_AND_TYPE = 12;

    private static final int SIPUSH = 0x11;
    /** The loads of a long, a float, a double and a reference follow it, and so do their returns. */
    private static final int ILOAD = 0x15;

    private static final int ALOAD_0 = 0x2a;
    private static final int ALOAD_1 = 0x2b;
    private static final int AALOAD = 0x32;
    private static final int IRETURN = 0xac;
    private static final int RETURN = 0xb1;
    private static final int GETFIELD = 0xb4;
    private static final int PUTFIELD = 0xb5;
    private static final int INVOKEVIRTUAL = 0xb6;
    private static final int INVOKESPECIAL = 0xb7;
    private static final int CHECKCAST = 0xc0;

    private static final String HANDLES = "[Ljava/lang/invoke/MethodHandle;";

    private final Bytes pool = new Bytes();
    private final Map<List<Object>, Integer> constants = new HashMap<>();
    private final Bytes body = new Bytes();
    private final String name;

    private ForwardingClass(String name) {
        this.name = name;
    }

    /** Returns a class of this name that implements an interface with these methods. */
    public static byte[] write(String name, Class<?> implemented, List<Method> methods) {
        try {
            return new ForwardingClass(name).write(implemented, methods);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private byte[] write(Class<?> implemented, List<Method> methods) throws IOException {
        body.shorts(Modifier.FINAL | ACC_SUPER | ACC_SYNTHETIC, type(name), type(Object.class.getName()));
        body.shorts(1, type(implemented.getName()));
        body.shorts(1, Modifier.PRIVATE | Modifier.FINAL, text("handles"), text(HANDLES), 0);
        body.shorts(1 + methods.size());
        addConstructor();
        for (int index = 0; index < methods.size(); index++) {
            addMethod(methods.get(index), index);
        }
        body.shorts(0);
        Bytes file = new Bytes();
        file.shorts(0xcafe, 0xbabe, 0, JAVA_17, constants.size() + 1);
        file.write(pool.toArray());
        file.write(body.toArray());
        return file.toArray();
    }

    private void addConstructor() throws IOException {
        Bytes code = new Bytes();
        code.write(ALOAD_0);
        code.instruction(INVOKESPECIAL, member(METHOD_REF, Object.class.getName(), "<init>", "()V"));
        code.write(ALOAD_0);
        code.write(ALOAD_1);
        code.instruction(PUTFIELD, member(FIELD_REF, name, "handles", HANDLES));
        code.write(RETURN);
        addCode("<init>", "(" + HANDLES + ")V", 2, code);
    }

    private void addMethod(Method method, int index) throws IOException {
        MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        Bytes code = new Bytes();
        code.write(ALOAD_0);
        code.instruction(GETFIELD, member(FIELD_REF, name, "handles", HANDLES));
        code.instruction(SIPUSH, index);
        code.write(AALOAD);
        int slots = 1;
        for (Class<?> parameter : type.parameterList()) {
            code.write(ILOAD + kindOf(parameter));
            code.write(slots);
            slots += parameter == long.class || parameter == double.class ? 2 : 1;
        }
        // The erased type names no class that this one might be denied access to.
        String erased = type.erase().toMethodDescriptorString();
        code.instruction(INVOKEVIRTUAL, member(METHOD_REF, "java.lang.invoke.MethodHandle", "invokeExact", erased));
        Class<?> result = type.returnType();
        if (!result.isPrimitive()) {
            code.instruction(CHECKCAST, type(result.getName()));
        }
        code.write(result == void.class ? RETURN : IRETURN + kindOf(result));
        addCode(method.getName(), type.toMethodDescriptorString(), slots, code);
    }

    private void addCode(String methodName, String descriptor, int slots, Bytes code) throws IOException {
        body.shorts(Modifier.PUBLIC, text(methodName), text(descriptor), 1, text("Code"));
        // Beside the instructions, the attribute has the two limits, their length and two empty tables.
        body.writeInt(code.size() + 12);
        body.shorts(slots + 1, slots);
        body.writeInt(code.size());
        body.write(code.toArray());
        body.shorts(0, 0);
    }

    /** Returns how far a type's load or return instruction lies after that of an int. */
    private static int kindOf(Class<?> type) {
        return type.isPrimitive()
                ? List.<Class<?>>of(long.class, float.class, double.class).indexOf(type) + 1
                : 4;
    }

    private int member(int tag, String owner, String memberName, String descriptor) throws IOException {
        return reference(tag, type(owner), reference(NAME_AND_TYPE, text(memberName), text(descriptor)));
    }

    private int type(String className) throws IOException {
        int spelling = text(className.replace('.', '/'));
        if (isNew(List.of(CLASS, spelling))) {
            pool.instruction(CLASS, spelling);
        }
        return indexOf(List.of(CLASS, spelling));
    }

    private int reference(int tag, int first, int second) throws IOException {
        if (isNew(List.of(tag, first, second))) {
            pool.write(tag);
            pool.shorts(first, second);
        }
        return indexOf(List.of(tag, first, second));
    }

    private int text(String text) throws IOException {
        if (isNew(List.of(UTF8, text))) {
            pool.write(UTF8);
            pool.writeUTF(text);
        }
        return indexOf(List.of(UTF8, text));
    }

    private boolean isNew(List<Object> constant) {
        return !constants.containsKey(constant);
    }

    private int indexOf(List<Object> constant) {
        int next = constants.size() + 1;
        return constants.computeIfAbsent(constant, key -> next);
    }

    private static final class Bytes extends DataOutputStream {
        Bytes() {
            super(new ByteArrayOutputStream());
        }

        void shorts(int... values) throws IOException {
            for (int value : values) {
                writeShort(value);
            }
        }

        /** Writes one byte, and an operand of two. */
        void instruction(int code, int operand) throws IOException {
            write(code);
            writeShort(operand);
        }

        byte[] toArray() {
            return ((ByteArrayOutputStream) out).toByteArray();
        }
    }
}
