/**
 * The native library and the lifetimes of what it hands out. This is not API: it changes in any release.
 *
 * <p>It depends on {@code error}, and knows {@code HostBuffer} by name alone.
 */
@NullMarked
package org.ferrule.internal;

import org.jspecify.annotations.NullMarked;
