package vulkan

import (
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
)

const validationLayer = "VK_LAYER_KHRONOS_validation"

// requestValidation adds the layer to info, and returns the extensions that it needs.
func requestValidation(info *vkInstanceCreateInfo) []string {
	info.enabledLayerCount, info.ppEnabledLayerNames = cStrings([]string{validationLayer})
	features := &vkValidationFeaturesEXT{
		enabledValidationFeatureCount: 1,
		pEnabledValidationFeatures:    new(uint32(vkValidationFeatureEnableSynchronizationValidationEXT)),
	}
	info.extend(&features.header, vkStructureTypeValidationFeaturesEXT)
	return []string{vkEXTDebugUtilsExtensionName, vkEXTValidationFeaturesExtensionName}
}

// A process has room for few callbacks, so one serves all listeners, by number.
var (
	listeners     sync.Map // uintptr to func(string)
	listenerCount atomic.Uintptr

	messageCallback = sync.OnceValue(func() uintptr {
		return dl.NewCallback(func(_, _, data, listener uintptr) uintptr {
			details := (*vkDebugUtilsMessengerCallbackDataEXT)(dl.Pointer(data))
			message := dl.String(details.pMessage)
			if id := dl.String(details.pMessageIdName); !strings.Contains(message, id) {
				message = id + ": " + message
			}
			if receive, ok := listeners.Load(listener); ok {
				receive.(func(string))(message)
			}
			return 0
		})
	})
)

// forwardMessages sends the layer's findings to receive for as long as the instance lives.
func forwardMessages(getProcAddr dl.Proc, inst handle, receive func(string)) error {
	var vk struct{ CreateDebugUtilsMessengerEXT dl.Proc }
	if err := bind(&vk, getProcAddr, inst); err != nil {
		return err
	}
	info := vkDebugUtilsMessengerCreateInfoEXT{
		header:          header{sType: vkStructureTypeDebugUtilsMessengerCreateInfoEXT},
		messageSeverity: vkDebugUtilsMessageSeverityWarningBitEXT | vkDebugUtilsMessageSeverityErrorBitEXT,
		messageType:     vkDebugUtilsMessageTypeValidationBitEXT,
		pfnUserCallback: messageCallback(),
		pUserData:       listenerCount.Add(1),
	}
	listeners.Store(info.pUserData, receive)
	var messenger handle
	return check("vkCreateDebugUtilsMessengerEXT",
		vk.CreateDebugUtilsMessengerEXT.Call(inst, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&messenger))))
}
