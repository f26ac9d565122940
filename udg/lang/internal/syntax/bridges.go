package syntax

import (
	"bytes"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/udg"
)

// The bridges between the built-in languages, with what is exported on each.
const (
	QML     = "qml"     // the types and objects that C++ registers
	JVM     = "jvm"     // Kotlin's top-level definitions, in their package
	JNI     = "jni"     // the C functions behind native methods, as "a.b.Class.method"
	Go      = "go"      // the functions that Go exports to C
	Python  = "python"  // extension modules and their members; a class's members, in its own name
	Servers = "servers" // the classes that implement a gRPC service, under its name
)

// Bridge is one on which only a file with one of some texts may export.
func Bridge(name string, signs ...string) udg.Bridge {
	return udg.Bridge{Name: name, MayExport: func(src []byte) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(src, []byte(sign)) })
	}}
}

// Finish adds the exports that are told by definitions alike in every language,
// and returns the unit.
func (w *Writer) Finish() *udg.Unit {
	w.annotatedRoutes()
	for i, d := range w.Defs {
		for _, base := range d.Bases {
			if service := serviceOf(w.imported(base.Target)); service != "" && d.Name == udg.Extension {
				w.Exports = append(w.Exports, udg.Export{Bridge: Servers, Name: service, Target: d.Owner, In: d.In})
			} else if service != "" {
				w.Exports = append(w.Exports, udg.Export{Bridge: Servers, Name: service, In: udg.Scope(i + 1)})
			}
		}
	}
	w.release()
	return w.Unit
}

// imported spells out a name that Rust's "use" has shortened.
func (w *Writer) imported(name udg.Expr) string {
	for _, im := range w.Imports[:min(len(w.Imports), udg.MaxNamesakes)] {
		if im.Module == "" && im.As == string(name) {
			return string(im.Name)
		}
	}
	return string(name)
}

// serverBase matches the base that protoc generates for the servers of a service.
var serverBase = lazyregexp.New(`(?:^|\.)(?:Unimplemented(\w+)Server|(\w+)Servicer|(\w+?)(?:Coroutine)?ImplBase|(\w+)\.(?:Callback|Async)?Service|\w+_server\.(\w+))$`)

func serviceOf(base string) string {
	if !strings.Contains(base, "Serv") && !strings.HasSuffix(base, "Base") && !strings.Contains(base, "_server") {
		return ""
	}
	if m := serverBase().FindStringSubmatch(base); m != nil {
		return strings.Join(m[1:], "")
	}
	if service := strings.TrimSuffix(LastName(base), "Base"); strings.HasSuffix("."+base, "."+service+"."+service+"Base") { // C#'s
		return service
	}
	return ""
}

// NativeMethod is the [udg.Def.Implementation] of a native method of the JVM.
func NativeMethod(class, method string, parameters []string) udg.Expr {
	full := strings.TrimPrefix(class+"."+method, ".")
	return udg.Exported(JNI, full+overload(parameters), full, method+overload(parameters), method)
}

var arraySpellings = strings.NewReplacer("array", "[]", "...", "[]")

// overload spells the types of parameters alike for Java, Kotlin and a descriptor.
func overload(types []string) string {
	return "/" + arraySpellings.Replace(strings.ToLower(strings.Join(types, " ")))
}

var (
	descriptorPart = lazyregexp.New(`(\[*)(?:L(?:[^;]*[/$])?([^;]*);|([A-Z]))`)
	primitives     = map[string]string{"Z": "boolean", "B": "byte", "C": "char", "S": "short", "I": "int", "J": "long", "F": "float", "D": "double"}
)

// NativeOverload gives what follows the name of a native method to tell its
// overload, from a descriptor such as "(I[Ljava/lang/String;)V".
func NativeOverload(descriptor string) string {
	parameters, _, _ := strings.Cut(descriptor, ")")
	var types []string
	for _, m := range descriptorPart().FindAllStringSubmatch(parameters, -1) {
		types = append(types, m[2]+primitives[m[3]]+strings.Repeat("[]", len(m[1])))
	}
	return overload(types)
}

// ExportNative offers a function to the JVM, if it is named as JNI asks:
// Java_a_b_Class_method, with "__" and a descriptor after it for an overload.
func (w *Writer) ExportNative(function udg.Scope) {
	mangled, ok := strings.CutPrefix(w.Def(function).Name, "Java_")
	if !ok {
		return
	}
	plain := strings.NewReplacer("_1", "_", "_2", ";", "_3", "[", "_00024Companion", "", "_00024", "/", "_", "/").Replace(mangled)
	name, descriptor, overloaded := strings.Cut(plain, "//")
	if name = strings.ReplaceAll(name, "/", "."); overloaded {
		name += NativeOverload(descriptor)
	}
	w.Exports = append(w.Exports, udg.Export{Bridge: JNI, Name: name, In: function})
}

// Qualified gives the dotted name of a scope in its package.
func (w *Writer) Qualified(s udg.Scope) string {
	var names []string
	for ; s != 0; s = w.Def(s).In {
		names = append(names, w.Def(s).Name)
	}
	slices.Reverse(names)
	return strings.TrimPrefix(w.Package+"."+strings.Join(names, "."), ".")
}
