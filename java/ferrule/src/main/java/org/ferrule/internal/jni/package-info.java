/**
 * Loads the native library, and declares its methods. Like all of {@code internal}, this is not API and changes in any
 * release.
 *
 * <p>It may depend only on {@code error}.
 */
@NullMarked
package org.ferrule.internal.jni;

import org.jspecify.annotations.NullMarked;
