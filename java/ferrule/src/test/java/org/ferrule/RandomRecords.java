package org.ferrule;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_RECORD;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.RecordComponentVisitor;
import org.objectweb.asm.Type;

/** Defines record classes with random fields and annotations. */
final class RandomRecords extends ClassLoader {
    private static final List<Class<?>> PRIMITIVES = List.of(
            boolean.class, byte.class, short.class, char.class, int.class, long.class, float.class, double.class);
    private static final List<Class<?>> VECTORS = List.of(
            Byte2.class,
            Byte3.class,
            Byte4.class,
            Short2.class,
            Short3.class,
            Short4.class,
            Int2.class,
            Int3.class,
            Int4.class,
            Long2.class,
            Long3.class,
            Long4.class,
            Float2.class,
            Float3.class,
            Float4.class,
            Double2.class,
            Double3.class,
            Double4.class);

    private final Random random;
    private final boolean withDouble;
    private int made;

    RandomRecords(Random random, boolean withDouble) {
        super(RandomRecords.class.getClassLoader());
        this.random = random;
        this.withDouble = withDouble;
    }

    /** Returns a record that holds so many others, each of which may nest two levels further. */
    Class<? extends Record> holding(int count) {
        return define(Stream.<Class<?>>generate(() -> record(2)).limit(count).toList(), false);
    }

    private Class<?> record(int depth) {
        List<Class<?>> types = new ArrayList<>();
        for (int i = 1 + random.nextInt(4); i > 0; i--) {
            int choice = random.nextInt(depth > 0 ? 5 : 4);
            List<Class<?>> from = (choice < 3 ? PRIMITIVES : VECTORS)
                    .stream()
                            .filter(it -> withDouble || !it.getSimpleName().matches("(?i)double.?"))
                            .toList();
            types.add(choice == 4 ? record(depth - 1) : from.get(random.nextInt(from.size())));
        }
        return define(types, true);
    }

    private Class<? extends Record> define(List<Class<?>> elements, boolean withArrays) {
        String name = "Random" + made++;
        ClassWriter record = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        record.visit(V17, ACC_PUBLIC | ACC_FINAL | ACC_RECORD, name, null, "java/lang/Record", null);
        annotate(record::visitAnnotation);
        List<Type> types = new ArrayList<>();
        for (Class<?> element : elements) {
            int dimensions = withArrays ? Math.max(0, random.nextInt(8) - 5) : 0;
            Type type = Type.getType("[".repeat(dimensions) + Type.getDescriptor(element));
            addComponent(
                    record,
                    name,
                    "f" + types.size(),
                    type,
                    random.ints(dimensions, 1, 4).toArray());
            types.add(type);
        }
        addConstructor(record, name, types);
        byte[] bytes = record.toByteArray();
        return defineClass(name, bytes, 0, bytes.length).asSubclass(Record.class);
    }

    private void annotate(BiFunction<String, Boolean, AnnotationVisitor> place) {
        if (random.nextInt(5) == 0) {
            place.apply(Type.getDescriptor(Packed.class), true).visitEnd();
        }
        if (random.nextInt(6) == 0) {
            addValue(place.apply(Type.getDescriptor(Aligned.class), true), 1 << random.nextInt(8));
        }
    }

    private void addComponent(ClassWriter record, String owner, String name, Type type, int[] lengths) {
        RecordComponentVisitor component = record.visitRecordComponent(name, type.getDescriptor(), null);
        annotate(component::visitAnnotation);
        if (lengths.length > 0) {
            addValue(component.visitAnnotation(Type.getDescriptor(Length.class), true), lengths);
        }
        record.visitField(ACC_PRIVATE | ACC_FINAL, name, type.getDescriptor(), null, null);
        MethodVisitor accessor = record.visitMethod(ACC_PUBLIC, name, Type.getMethodDescriptor(type), null, null);
        accessor.visitVarInsn(ALOAD, 0);
        accessor.visitFieldInsn(GETFIELD, owner, name, type.getDescriptor());
        accessor.visitInsn(type.getOpcode(IRETURN));
        accessor.visitMaxs(0, 0);
    }

    private static void addValue(AnnotationVisitor annotation, Object value) {
        annotation.visit("value", value);
        annotation.visitEnd();
    }

    private static void addConstructor(ClassWriter record, String owner, List<Type> types) {
        String descriptor = Type.getMethodDescriptor(Type.VOID_TYPE, types.toArray(Type[]::new));
        MethodVisitor constructor = record.visitMethod(ACC_PUBLIC, "<init>", descriptor, null, null);
        constructor.visitVarInsn(ALOAD, 0);
        constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Record", "<init>", "()V", false);
        for (int i = 0, slot = 1; i < types.size(); slot += types.get(i++).getSize()) {
            constructor.visitVarInsn(ALOAD, 0);
            constructor.visitVarInsn(types.get(i).getOpcode(ILOAD), slot);
            constructor.visitFieldInsn(PUTFIELD, owner, "f" + i, types.get(i).getDescriptor());
        }
        constructor.visitInsn(RETURN);
        constructor.visitMaxs(0, 0);
    }
}
