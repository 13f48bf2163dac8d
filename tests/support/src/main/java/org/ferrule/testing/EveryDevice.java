package org.ferrule.testing;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceInfo;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** The extension behind {@link OnEveryDevice}. */
final class EveryDevice implements TestTemplateInvocationContextProvider {
    /** One Device stays open on each, so that CUDA does not build its context anew for every test. */
    private static final Map<DeviceInfo, Device> KEPT_OPEN = new ConcurrentHashMap<>();

    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return true;
    }

    /** {@code ./dev test-drivers} sets this. The tests of CUDA are then left out, as they are not about its drivers. */
    @Override
    public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
        return Boolean.getBoolean("tests.openclOnly");
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        if (Device.list().isEmpty()) {
            // A machine with no device fails, with the message that says what to install.
            Device.best().close();
        }
        List<Backend> backends = List.of(context.getRequiredTestMethod()
                .getAnnotation(OnEveryDevice.class)
                .value());
        List<DeviceInfo> devices = Device.list().stream()
                .filter(info -> backends.contains(info.backend()))
                .toList();
        if (devices.isEmpty() && !mayReturnZeroTestTemplateInvocationContexts(context)) {
            BeforeEachCallback skip = test -> Assumptions.abort("no device here has " + backends);
            return Stream.of(new Invocation("no device", skip));
        }
        return devices.stream().map(info -> new Invocation(info.id(), new Opener(info)));
    }

    private record Invocation(String name, Extension extension) implements TestTemplateInvocationContext {
        @Override
        public String getDisplayName(int index) {
            return name;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(extension);
        }
    }

    private static final class Opener extends TypeBasedParameterResolver<Device> {
        private final DeviceInfo info;

        Opener(DeviceInfo info) {
            this.info = info;
        }

        @Override
        public Device resolveParameter(ParameterContext parameter, ExtensionContext context) {
            KEPT_OPEN.computeIfAbsent(info, Device::open);
            Device device = Device.open(info);
            // The store closes it.
            context.getStore(ExtensionContext.Namespace.create(parameter.getIndex()))
                    .put(Device.class, device);
            return device;
        }
    }
}
