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
import java.util.Objects;
import org.ferrule.internal.jni.Element;

/**
 * Writes the class file that implements a bound interface. Unlike a {@code Proxy}, such a class boxes no argument. The format
 * is that of chapter 4 of the JVM's specification. No method has a branch, so none needs a stack map.
 *
 * <p>The class lies in the interface's package, from where it may not see Ferrule's internal types. So it calls only interfaces
 * of the JDK. Its constructor takes an {@code Object[]} with an {@code ObjLongConsumer} for each {@link Element} by code,
 * then the result of {@code toString}, and then one launcher for each method. A method does this:
 *
 * <pre>{@code
 * Object launch = ((Function) launcher).apply(grid);
 * ((ObjLongConsumer) parts[element]).accept(launch, bits);     // for each primitive argument
 * ((BiConsumer) launcher).accept(launch, argument);            // for each other argument
 * ((BiPredicate) launcher).test(launch, queue);                // enqueues it, with null for no queue parameter
 * Reference.reachabilityFence(argument);                       // for each other argument
 * }</pre>
 */
public final class BindingClass {
    /** The index of the first launcher in the constructor's array. */
    public static final int FIRST_LAUNCHER = Element.values().length + 1;

    private static final int JAVA_17 = 61;
    private static final int ACC_SUPER = 0x20;
    private static final int ACC_SYNTHETIC = 0x1000;

    private static final int UTF8 = 1;
    private static final int CLASS = 7;
    private static final int FIELD_REF = 9;
    private static final int METHOD_REF = 10;
    private static final int INTERFACE_METHOD_REF = 11;
    private static final int NAME_AND_TYPE = 12;

    private static final int ACONST_NULL = 0x01;
    private static final int SIPUSH = 0x11;
    /** The loads of a long, a float, a double and a reference follow it. */
    private static final int ILOAD = 0x15;

    private static final int ALOAD_0 = 0x2a;
    private static final int ALOAD_1 = 0x2b;
    private static final int AALOAD = 0x32;
    private static final int POP = 0x57;
    private static final int DUP = 0x59;
    private static final int SWAP = 0x5f;
    private static final int I2L = 0x85;
    private static final int ARETURN = 0xb0;
    private static final int RETURN = 0xb1;
    private static final int GETFIELD = 0xb4;
    private static final int PUTFIELD = 0xb5;
    private static final int INVOKESPECIAL = 0xb7;
    private static final int INVOKESTATIC = 0xb8;
    private static final int INVOKEINTERFACE = 0xb9;
    private static final int CHECKCAST = 0xc0;

    private static final String PARTS = "[Ljava/lang/Object;";
    private static final String OBJECT = "Ljava/lang/Object;";
    /** The deepest stack has a launch, a consumer, the launch again and a long. */
    private static final int MOST_STACK = 5;

    private final Bytes pool = new Bytes();
    private final Map<List<Object>, Integer> constants = new HashMap<>();
    private final Bytes body = new Bytes();
    private final String name;

    private BindingClass(String name) {
        this.name = name;
    }

    /** Returns a class of this name that implements an interface with these methods. Each takes a {@code Grid}, perhaps after
     * a parameter of {@code queueType}, and then a kernel's arguments. */
    public static byte[] write(String name, Class<?> implemented, List<Method> methods, Class<?> queueType) {
        try {
            return new BindingClass(name).write(implemented, methods, queueType);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private byte[] write(Class<?> implemented, List<Method> methods, Class<?> queueType) throws IOException {
        body.shorts(Modifier.FINAL | ACC_SUPER | ACC_SYNTHETIC, type(name), type(Object.class.getName()));
        body.shorts(1, type(implemented.getName()));
        body.shorts(1, Modifier.PRIVATE | Modifier.FINAL, text("parts"), text(PARTS), 0);
        body.shorts(2 + methods.size());
        addConstructor();
        addToString();
        for (int index = 0; index < methods.size(); index++) {
            Method method = methods.get(index);
            addMethod(method, FIRST_LAUNCHER + index, method.getParameterTypes()[0] == queueType);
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
        code.instruction(PUTFIELD, member(FIELD_REF, name, "parts", PARTS));
        code.write(RETURN);
        addCode("<init>", "(" + PARTS + ")V", 2, code);
    }

    private void addToString() throws IOException {
        Bytes code = new Bytes();
        loadPart(code, FIRST_LAUNCHER - 1);
        code.instruction(CHECKCAST, type(String.class.getName()));
        code.write(ARETURN);
        addCode("toString", "()Ljava/lang/String;", 1, code);
    }

    /** The launch stays at the bottom of the operand stack. */
    private void addMethod(Method method, int launcher, boolean hasQueue) throws IOException {
        List<Class<?>> parameters = List.of(method.getParameterTypes());
        int grid = hasQueue ? 2 : 1;
        Bytes code = new Bytes();
        Bytes fences = new Bytes();
        loadPart(code, launcher);
        code.load(Object.class, grid);
        invoke(code, "Function", "apply", "", OBJECT);
        int slot = grid + 1;
        for (Class<?> parameter : parameters.subList(grid, parameters.size())) {
            code.write(DUP);
            loadPart(
                    code,
                    parameter.isPrimitive()
                            ? Objects.requireNonNull(Element.ofType(parameter)).code()
                            : launcher);
            code.write(SWAP);
            code.load(parameter, slot);
            if (parameter.isPrimitive()) {
                toBits(code, parameter);
                invoke(code, "ObjLongConsumer", "accept", "J", "V");
            } else {
                invoke(code, "BiConsumer", "accept", OBJECT, "V");
                fences.load(parameter, slot);
                invokeStatic(fences, "java.lang.ref.Reference", "reachabilityFence", "(" + OBJECT + ")V");
            }
            slot += parameter == long.class || parameter == double.class ? 2 : 1;
        }
        loadPart(code, launcher);
        code.write(SWAP);
        code.write(hasQueue ? ALOAD_1 : ACONST_NULL);
        invoke(code, "BiPredicate", "test", OBJECT, "Z");
        code.write(POP);
        code.write(fences.toArray());
        code.write(RETURN);
        addCode(method.getName(), MethodType.methodType(void.class, parameters).toMethodDescriptorString(), slot, code);
    }

    private void loadPart(Bytes code, int index) throws IOException {
        code.write(ALOAD_0);
        code.instruction(GETFIELD, member(FIELD_REF, name, "parts", PARTS));
        code.instruction(SIPUSH, index);
        code.write(AALOAD);
    }

    /** Turns the primitive on top of the stack into a long. */
    private void toBits(Bytes code, Class<?> primitive) throws IOException {
        if (primitive == double.class) {
            invokeStatic(code, "java.lang.Double", "doubleToRawLongBits", "(D)J");
        } else if (primitive != long.class) {
            if (primitive == float.class) {
                invokeStatic(code, "java.lang.Float", "floatToRawIntBits", "(F)I");
            }
            code.write(I2L);
        }
    }

    /** Calls a method of {@code java.util.function} that takes an object and perhaps one more value. It needs no cast. */
    private void invoke(Bytes code, String function, String method, String second, String result) throws IOException {
        String descriptor = "(" + OBJECT + second + ")" + result;
        code.instruction(
                INVOKEINTERFACE, member(INTERFACE_METHOD_REF, "java.util.function." + function, method, descriptor));
        // The slots that the receiver and the arguments take, and a reserved byte.
        code.write(second.isEmpty() ? 2 : second.equals("J") ? 4 : 3);
        code.write(0);
    }

    private void invokeStatic(Bytes code, String owner, String method, String descriptor) throws IOException {
        code.instruction(INVOKESTATIC, member(METHOD_REF, owner, method, descriptor));
    }

    private void addCode(String methodName, String descriptor, int slots, Bytes code) throws IOException {
        body.shorts(Modifier.PUBLIC, text(methodName), text(descriptor), 1, text("Code"));
        // Beside the instructions, the attribute has the two limits, their length and two empty tables.
        body.writeInt(code.size() + 12);
        body.shorts(MOST_STACK, slots);
        body.writeInt(code.size());
        body.write(code.toArray());
        body.shorts(0, 0);
    }

    /** Returns how far a type's load instruction lies after that of an int. */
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
        return Objects.requireNonNullElse(constants.putIfAbsent(constant, next), next);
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

        void load(Class<?> type, int slot) throws IOException {
            write(ILOAD + kindOf(type));
            write(slot);
        }

        byte[] toArray() {
            return ((ByteArrayOutputStream) out).toByteArray();
        }
    }
}
