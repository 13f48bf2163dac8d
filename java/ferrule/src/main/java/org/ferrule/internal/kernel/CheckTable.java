package org.ferrule.internal.kernel;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.ferrule.internal.failure.Checks;
import org.ferrule.internal.layout.Modules;
import org.jspecify.annotations.Nullable;

/** The exceptions that a translated kernel's checks stand for. After them comes one for an index that an algorithm checks itself. */
public final class CheckTable implements Checks {
    private record Check(
            Constructor<?> constructor,
            boolean isOfIndex,
            @Nullable String message,
            List<StackTraceElement> trace) {}

    /** The table of an algorithm without lambdas. */
    public static final Checks OF_ONE_INDEX = new CheckTable(Collections.emptyIterator(), new Classes());

    private final List<Check> checks = new ArrayList<>();

    /** Reads the rest of the translator's answer. */
    CheckTable(Iterator<String> words, Classes classes) {
        while (words.hasNext()) {
            Constructor<?> constructor = constructorOf(classes.get(words.next().replace('.', '/')), words.next());
            boolean isOfIndex = Boolean.parseBoolean(words.next());
            boolean hasMessage = Boolean.parseBoolean(words.next());
            String message = words.next();
            List<StackTraceElement> trace = new ArrayList<>();
            for (int left = Integer.parseInt(words.next()); left > 0; left--) {
                String type = words.next();
                String method = words.next();
                String file = words.next();
                trace.add(new StackTraceElement(
                        type, method, file.isEmpty() ? null : file, Integer.parseInt(words.next())));
            }
            checks.add(new Check(constructor, isOfIndex, hasMessage ? message : null, trace));
        }
        checks.add(new Check(
                constructorOf(ArrayIndexOutOfBoundsException.class, "(Ljava/lang/String;)V"), true, null, List.of()));
    }

    @Override
    public int count() {
        return checks.size();
    }

    /** The trace has the kernel's frames on top of those of the thread that has found the failure. */
    @Override
    public Throwable exception(int number, int first, int second) {
        Check check = checks.get(number);
        @Nullable Object[] arguments = new Object[check.constructor.getParameterCount()];
        if (arguments.length > 0) {
            arguments[0] = check.isOfIndex ? "Index " + first + " out of bounds for length " + second : check.message;
        }
        try {
            Throwable exception = (Throwable) check.constructor.newInstance(arguments);
            List<StackTraceElement> trace = new ArrayList<>(check.trace);
            Arrays.stream(new Throwable().getStackTrace())
                    .dropWhile(frame -> frame.getClassName().startsWith("org.ferrule.internal."))
                    .forEach(trace::add);
            exception.setStackTrace(trace.toArray(new StackTraceElement[0]));
            return exception;
        } catch (InvocationTargetException e) {
            // On the JVM too, this is what the kernel's "new" would have thrown.
            return Objects.requireNonNullElse(e.getCause(), e);
        } catch (ReflectiveOperationException e) {
            return new LinkageError("A kernel's " + check.constructor.getName() + " cannot be made.", e);
        }
    }

    private static Constructor<?> constructorOf(Class<?> type, String descriptor) {
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            MethodType signature = MethodType.methodType(void.class, constructor.getParameterTypes());
            if (signature.descriptorString().equals(descriptor) && constructor.trySetAccessible()) {
                return constructor;
            }
        }
        throw Modules.notOpen(type);
    }
}
