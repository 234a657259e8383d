/** Small programs that use Twinwire. */
@NullMarked
package com.example.twinwire;

import org.jspecify.annotations.NullMarked;
