package dev.twinwire.shm;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Marks tests that call libc through the binding, but need neither rdma-core nor a device. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@EnabledOnOs(
    value = OS.LINUX,
    architectures = {"amd64", "aarch64"})
@interface OnLinux {}
